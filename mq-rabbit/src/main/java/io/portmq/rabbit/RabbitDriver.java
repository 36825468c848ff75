package io.portmq.rabbit;

import io.portmq.Bounds;
import io.portmq.Capability;
import io.portmq.MqException;
import io.portmq.SubscriptionStats;
import io.portmq.spi.Driver;
import io.portmq.spi.Endpoint;
import io.portmq.spi.Inspector;
import io.portmq.spi.Receiver;
import io.portmq.spi.Sender;
import io.portmq.spi.SubscriptionSpec;
import io.portmq.spi.TopicSpec;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Translates the SPI into AMQP 0-9-1. It has two connections, because a broker that blocks publishers stops reading their whole
 * connection, acks included. Thread-safe.
 */
final class RabbitDriver implements Driver, Inspector {
    private final Wire consuming;
    private final Wire publishing;
    private final Admin admin;
    private final SubscriptionRecords records;
    private final Exchanges exchanges;
    private final Queues queues;
    private volatile boolean blocked;

    RabbitDriver(Endpoint endpoint, Host host, Wire consuming, Wire publishing) {
        this.consuming = consuming;
        this.publishing = publishing;
        admin = new Admin(consuming);
        Markers markers = new Markers(admin, Wire.virtualHost(endpoint));
        DelayLadder ladder = new DelayLadder(admin);
        records = new SubscriptionRecords(admin, markers);
        exchanges = new Exchanges(admin, markers, ladder);
        queues = new Queues(admin, records, ladder, endpoint.existingTopology());
        publishing.connection.addBlockedListener(
                why -> {
                    blocked = true;
                    host.blocked(why);
                },
                () -> {
                    blocked = false;
                    host.unblocked();
                });
    }

    @Override
    public Set<Capability> capabilities() {
        return EnumSet.allOf(Capability.class);
    }

    @Override
    public Bounds bounds() {
        return new Bounds(Duration.ofMillis(500), Duration.ofMillis(500), Duration.ofSeconds(1), Names.PARTITIONS);
    }

    @Override
    public TopicSpec declare(TopicSpec topic) {
        return exchanges.declare(topic);
    }

    @Override
    public SubscriptionSpec declare(SubscriptionSpec subscription) {
        return queues.declare(subscription);
    }

    @Override
    public TopicSpec find(TopicSpec assumed) {
        return exchanges.find(assumed);
    }

    @Override
    public SubscriptionSpec find(SubscriptionSpec assumed) {
        return queues.find(assumed);
    }

    @Override
    public List<String> subscriptions(TopicSpec topic) {
        return records.listed(topic);
    }

    @Override
    public void delete(TopicSpec topic) {
        if (!topic.internal()) {
            records.deleteList(topic);
        }
        exchanges.delete(topic);
    }

    @Override
    public void delete(SubscriptionSpec subscription) {
        queues.delete(subscription);
    }

    @Override
    public SubscriptionStats count(SubscriptionSpec subscription) {
        return queues.count(subscription);
    }

    @Override
    public void purge(SubscriptionSpec subscription) {
        queues.purge(subscription);
    }

    /** Looking first lets a missing topic refuse its publishes for certain. */
    @Override
    public Sender openSender(TopicSpec topic, Sender.Listener listener) {
        // Opening a channel would time out, and the client would never use its number again.
        if (blocked) {
            throw new MqException(MqException.Reason.UNAVAILABLE, "the broker is blocking publishers");
        }
        BooleanSupplier exists = () -> Exchanges.alwaysExists(topic) || admin.hasExchange(topic.name());
        if (!exists.getAsBoolean()) {
            throw topic.notFound();
        }
        return RabbitSender.open(publishing, topic, exists, records, listener);
    }

    @Override
    public Receiver openReceiver(SubscriptionSpec subscription, Receiver.Listener listener) {
        return new RabbitReceiver(consuming, subscription, listener);
    }

    @Override
    public void close() {
        Wire.closeAll(consuming, publishing);
    }
}

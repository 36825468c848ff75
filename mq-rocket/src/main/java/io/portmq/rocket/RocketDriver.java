package io.portmq.rocket;

import io.portmq.Bounds;
import io.portmq.Capability;
import io.portmq.MqException;
import io.portmq.SubscriptionStats;
import io.portmq.rocket.grpc.GroupSession;
import io.portmq.rocket.grpc.ProxyChannel;
import io.portmq.spi.Driver;
import io.portmq.spi.Inspector;
import io.portmq.spi.Receiver;
import io.portmq.spi.Sender;
import io.portmq.spi.SubscriptionSpec;
import io.portmq.spi.TopicSpec;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a proxy and, with an {@link Admin}, to the brokers behind it. Besides the channel's loop it has a
 * thread for {@link DirectAcks}, and one, the watcher, for all else that blocks. Thread-safe.
 */
final class RocketDriver implements Driver, Inspector {
    /** The broker looks for ended leases every one to four seconds, and then waits two more for late acks. */
    private static final Duration RETURN = Duration.ofSeconds(8);

    private static final Bounds BOUNDS = new Bounds(RETURN, RETURN, Leases.SHORTEST.plus(RETURN), Admin.PARTITIONS);
    private static final Duration WATCH = Duration.ofSeconds(5);
    private static final Duration LAST_RELEASES = Duration.ofMillis(500);

    private final ProxyChannel proxy;
    private final @Nullable Admin admin;
    private final @Nullable DirectAcks acks;
    private final Catalog catalog;
    private final Set<Feed> feeds = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor(daemon("watcher"));

    RocketDriver(ProxyChannel proxy, @Nullable Admin admin) {
        this.proxy = proxy;
        this.admin = admin;
        acks = admin == null
                ? null
                : new DirectAcks(
                        proxy, admin.cluster, Executors.newSingleThreadExecutor(daemon("acks")), DirectAcks.PATIENCE);
        catalog = admin == null ? new ProxyCatalog(proxy) : admin;
        watcher.scheduleWithFixedDelay(this::watch, WATCH.toMillis(), WATCH.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public Set<Capability> capabilities() {
        Set<Capability> capabilities = EnumSet.of(
                Capability.ORDERED_TOPICS,
                Capability.DELAYED_TOPICS,
                Capability.RETRIES_ON_BROKER,
                Capability.SEND_TO_SUBSCRIPTION,
                Capability.SURVIVES_RESTART,
                Capability.TLS);
        if (admin != null) {
            capabilities.addAll(Set.of(Capability.TEMPORARY_SUBSCRIPTIONS, Capability.INSPECTION));
        }
        return capabilities;
    }

    @Override
    public Bounds bounds() {
        return BOUNDS;
    }

    @Override
    public boolean managesTopology() {
        return admin != null;
    }

    @Override
    public TopicSpec declare(TopicSpec topic) {
        return admin().declare(topic);
    }

    @Override
    public SubscriptionSpec declare(SubscriptionSpec subscription) {
        return admin().declare(subscription);
    }

    @Override
    public TopicSpec find(TopicSpec assumed) {
        return catalog.find(assumed);
    }

    @Override
    public SubscriptionSpec find(SubscriptionSpec assumed) {
        return catalog.find(assumed);
    }

    @Override
    public List<String> subscriptions(TopicSpec topic) {
        return admin().subscriptions(topic);
    }

    @Override
    public void delete(TopicSpec topic) {
        admin().delete(topic);
    }

    @Override
    public void delete(SubscriptionSpec subscription) {
        admin().delete(subscription);
    }

    @Override
    public SubscriptionStats count(SubscriptionSpec subscription) {
        return new SubscriptionStats(admin().count(subscription), 0, null, null, null);
    }

    @Override
    public void purge(SubscriptionSpec subscription) {
        admin().purge(subscription);
    }

    @Override
    public Sender openSender(TopicSpec topic, Sender.Listener listener) {
        return new RocketSender(proxy, topic, catalog.screen(topic), listener);
    }

    @Override
    public Receiver openReceiver(SubscriptionSpec subscription, Receiver.Listener listener) {
        Source source = catalog.prepare(subscription);
        // The polls of a closed receiver go on at the broker, and would take messages from under a new one.
        for (Feed feed : feeds) {
            if (feed.claim(source)) {
                return new RocketReceiver(proxy, catalog, feed, source, listener);
            }
        }
        GroupSession session =
                GroupSession.open(proxy, NativeNames.topic(subscription.topic()), NativeNames.group(subscription));
        try {
            catalog.verify(subscription, session);
        } catch (MqException e) {
            session.close();
            throw e;
        }
        Feed feed = new Feed(
                proxy, session, shortcut(subscription), source, new LeftOvers(catalog, watcher), feeds::remove);
        feeds.add(feed);
        return new RocketReceiver(proxy, catalog, feed, source, listener);
    }

    @Override
    public void close() {
        watcher.shutdownNow();
        if (acks != null) {
            acks.close();
        }
        if (admin != null) {
            admin.close();
        }
        try {
            proxy.ends(
                    CompletableFuture.allOf(
                            feeds.stream().map(Feed::whenSettled).toArray(CompletableFuture[]::new)),
                    LAST_RELEASES);
        } catch (MqException e) {
            // Their leases end by themselves.
        } finally {
            proxy.close();
        }
    }

    /** An orderly group's acks only move an offset, so the broker has no records to save on. */
    private Leases.Shortcut shortcut(SubscriptionSpec subscription) {
        String topic = NativeNames.topic(subscription.topic());
        String group = NativeNames.group(subscription);
        DirectAcks direct = subscription.ordered() ? null : acks;
        return direct == null ? Leases.Shortcut.NONE : receipts -> direct.tryAck(topic, group, receipts);
    }

    private static ThreadFactory daemon(String role) {
        return task -> {
            Thread thread = new Thread(task, "portmq-rocket-" + role);
            thread.setDaemon(true);
            return thread;
        };
    }

    private Admin admin() {
        if (admin == null) {
            throw new MqException(
                    MqException.Reason.UNSUPPORTED,
                    "gRPC alone cannot change or count anything; add namesrv to the URL");
        }
        return admin;
    }

    /** Nothing tells a consumer that its group is gone, or that a broker has come or lost its offsets. */
    private void watch() {
        if (admin != null) {
            try {
                admin.maintain();
            } catch (RuntimeException e) {
                System.getLogger("io.portmq")
                        .log(System.Logger.Level.DEBUG, "cannot look after the temporary groups", e);
            }
        }
        feeds.forEach(feed -> feed.review(catalog));
    }
}

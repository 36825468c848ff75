package io.portmq.rocket;

import static java.util.Objects.requireNonNull;

import io.portmq.MqException;
import io.portmq.TopicKind;
import io.portmq.rocket.Broker.Shard;
import io.portmq.rocket.grpc.GroupSession;
import io.portmq.rocket.grpc.Receipt;
import io.portmq.spi.FilterRecord;
import io.portmq.spi.Outgoing;
import io.portmq.spi.SubscriptionSpec;
import io.portmq.spi.TopicSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Topology through the name servers and the brokers: the catalog, and all that changes it. Its methods block. Thread-safe. */
final class Admin implements Catalog {
    /** The queues of an ordered topic on each broker. */
    static final int PARTITIONS = 8;

    private static final int QUEUES = 4;

    final Cluster cluster;

    private final boolean managed;
    private final Groups groups;
    private final TemporaryGroups temporaries;

    /** Unless it is managed, the topology is an operator's. */
    Admin(Cluster cluster, boolean managed) {
        this.cluster = cluster;
        this.managed = managed;
        groups = new Groups(cluster);
        temporaries = new TemporaryGroups(cluster, groups);
    }

    TopicSpec declare(TopicSpec spec) {
        String topic = NativeNames.topic(spec);
        // Dead letters are few, and read best in the order of their deaths.
        int queues = spec.kind() == TopicKind.ORDERED
                ? PARTITIONS
                : spec.internal() && !spec.equals(TopicSpec.REPLIES) ? 1 : QUEUES;
        if (cluster.shards(topic).isEmpty()) {
            cluster.exclusively(topic, "the topic " + topic, () -> {
                if (cluster.shards(topic).isEmpty()) {
                    cluster.brokers()
                            .forEach(broker -> broker.createTopic(topic, NativeNames.messageType(spec.kind()), queues));
                }
            });
        }
        return find(spec);
    }

    SubscriptionSpec declare(SubscriptionSpec spec) {
        if (spec.type() == SubscriptionSpec.Type.TEMPORARY) {
            temporaries.declare(spec);
        } else {
            groups.create(spec, cluster.shards(spec.topic()));
        }
        return find(spec);
    }

    @Override
    public TopicSpec find(TopicSpec assumed) {
        List<Shard> shards = cluster.shards(NativeNames.topic(assumed));
        if (shards.isEmpty()) {
            throw managed ? assumed.notFound() : Catalog.missing(assumed);
        }
        cluster.awaitRoute(shards);
        return NativeNames.withMessageType(assumed, shards.get(0).messageType());
    }

    @Override
    public SubscriptionSpec find(SubscriptionSpec assumed) {
        return prepare(assumed).spec();
    }

    @Override
    public Source prepare(SubscriptionSpec spec) {
        return prepare(spec, shards(spec));
    }

    @Override
    public void verify(SubscriptionSpec spec, GroupSession session) {
        try {
            Catalog.requireUsable(spec, session.orderly(), session.maxAttempts());
        } catch (MqException e) {
            // The brokers have it right. Polls would break the order, or dead-letter messages, until the proxy has too.
            throw new MqException(
                    MqException.Reason.UNAVAILABLE,
                    "the proxy still has earlier settings for the group of " + spec
                            + "; it renews them within 20 seconds",
                    e);
        }
    }

    @Override
    public Function<List<Outgoing>, Map<Outgoing, MqException>> screen(TopicSpec topic) {
        return new Audience(topic, cluster, temporaries)::refusals;
    }

    @Override
    public Map<String, Long> backlog(SubscriptionSpec spec, Map<Receipt.QueueId, Long> read) {
        Map<String, Long> backlog = new HashMap<>();
        shards(spec)
                .forEach(shard ->
                        backlog.put(shard.broker().name, new Offsets(shard, NativeNames.group(spec)).waiting(read)));
        return backlog;
    }

    @Override
    public boolean isLeftOver(SubscriptionSpec spec, Receipt retry, long since) {
        String retryTopic = NativeNames.retryTopic(NativeNames.topic(spec.topic()), NativeNames.group(spec));
        return cluster.brokers().stream()
                .anyMatch(broker -> broker.name.equals(retry.queue().broker())
                        && broker.firstLeasedAt(retryTopic, retry.logOffset()) < since);
    }

    long count(SubscriptionSpec spec) {
        prepare(spec);
        return backlog(spec, Map.of()).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    void purge(SubscriptionSpec spec) {
        List<Shard> shards = shards(spec);
        prepare(spec, shards);
        shards.forEach(shard -> new Offsets(shard, NativeNames.group(spec)).skipAll());
    }

    List<String> subscriptions(TopicSpec topic) {
        return cluster.brokers().stream()
                .flatMap(broker -> broker.groups().keySet().stream())
                .map(group -> NativeNames.subscription(NativeNames.topic(topic), group))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    void delete(TopicSpec spec) {
        String topic = NativeNames.topic(spec);
        cluster.exclusively(topic, "the topic " + topic, () -> {
            List<Broker> brokers = cluster.brokersToDeleteFrom(topic);
            if (brokers.stream().filter(broker -> broker.deleteTopic(topic)).count() > 0) {
                // A publisher that has not noticed yet makes the broker create it again.
                Cluster.pause(Audience.VALIDITY);
                brokers.forEach(broker -> broker.deleteTopic(topic));
            }
            cluster.deleteRoute(topic);
            // What is left are temporary groups, and those that ending leases have brought back.
            for (Broker broker : brokers) {
                broker.groups().forEach((group, record) -> {
                    if (record.topic().equals(topic) || NativeNames.subscription(topic, group) != null) {
                        groups.remove(List.of(broker), topic, group);
                    }
                });
            }
        });
    }

    void delete(SubscriptionSpec spec) {
        if (spec.type() == SubscriptionSpec.Type.TEMPORARY) {
            temporaries.delete(spec);
        } else {
            groups.delete(NativeNames.topic(spec.topic()), NativeNames.group(spec));
        }
    }

    /** To be called every few seconds. */
    void maintain() {
        temporaries.maintain();
    }

    void close() {
        cluster.close();
    }

    private List<Shard> shards(SubscriptionSpec spec) {
        List<Shard> shards = cluster.shards(NativeNames.topic(spec.topic()));
        if (shards.isEmpty()) {
            throw spec.notFound();
        }
        return shards;
    }

    private Source prepare(SubscriptionSpec spec, List<Shard> shards) {
        String group = NativeNames.group(spec);
        boolean ours = spec.type() == SubscriptionSpec.Type.TEMPORARY
                || (managed && spec.type() == SubscriptionSpec.Type.DURABLE);
        long start = System.nanoTime();
        SubscriptionSpec recorded = spec;
        Map<String, Long> brokers = new HashMap<>();
        for (Shard shard : shards) {
            GroupRecord record = shard.broker().groups().get(group);
            if (ours && shards.size() > 1 && (record == null || !record.isDeclared())) {
                groups.spread(spec, shards);
                record = Groups.declared(shard, group);
            }
            if (record != null && record.isDeclared()) {
                recorded = spec.withFilter(FilterRecord.read(requireNonNull(record.filter()), spec));
                new Offsets(shard, group).restore(record);
            } else if (ours) {
                throw spec.notFound();
            }
            Catalog.requireUsable(
                    spec,
                    record != null && record.orderly(),
                    record == null || record.pending() ? 0 : record.maxAttempts());
            brokers.put(shard.broker().name, requireNonNull(record).since());
        }
        return new Source(recorded, brokers, start);
    }
}

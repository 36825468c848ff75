package io.portmq.rocket;

import io.portmq.MqException;
import io.portmq.rocket.Broker.Shard;
import io.portmq.spi.Endpoint;
import io.portmq.spi.TopicSpec;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The brokers that the name servers know, and the topics on them. Its methods block. Thread-safe. */
final class Cluster {
    private static final String PROCESS = UUID.randomUUID().toString();
    private static final Duration POLL = Duration.ofMillis(25);

    private final List<InetSocketAddress> nameServers;
    private final @Nullable String name;
    private final Remoting remoting;
    private final Duration timeout;
    private final Map<List<String>, Broker> brokers = new ConcurrentHashMap<>();
    private volatile List<Broker> lastMasters = List.of();
    private volatile int preferred;

    /** Without a name, the name servers must know only one cluster. */
    Cluster(List<InetSocketAddress> nameServers, @Nullable String name, Remoting remoting, Duration timeout) {
        this.nameServers = nameServers;
        this.name = name;
        this.remoting = remoting;
        this.timeout = timeout;
    }

    static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw MqException.interrupted(e);
        }
    }

    /** The masters that are registered now, by name. Never empty. */
    List<Broker> brokers() {
        List<Broker> masters = new ArrayList<>();
        Set<String> clusters = new TreeSet<>();
        for (JsonNode broker :
                askNameServer(Command.Type.CLUSTERS.with(Map.of())).json().path("brokerAddrTable")) {
            String cluster = broker.path("cluster").asString("");
            String address = broker.path("brokerAddrs").path("0").asString("");
            clusters.add(cluster);
            if (!address.isEmpty() && (name == null || name.equals(cluster))) {
                int colon = address.lastIndexOf(':');
                masters.add(brokers.computeIfAbsent(
                        List.of(broker.path("brokerName").asString(""), address),
                        key -> new Broker(
                                key.get(0),
                                InetSocketAddress.createUnresolved(
                                        address.substring(0, colon), Integer.parseInt(address.substring(colon + 1))),
                                remoting)));
            }
        }
        if (name == null && clusters.size() > 1) {
            throw Endpoint.malformed(
                    "the name server knows the clusters " + clusters + "; name the proxy's with cluster=NAME");
        }
        if (masters.isEmpty()) {
            throw new MqException(
                    MqException.Reason.UNAVAILABLE,
                    "no master broker" + (name == null ? "" : " of the cluster " + name)
                            + " is registered with the name server; check that one runs");
        }
        masters.sort(Comparator.comparing(broker -> broker.name));
        lastMasters = List.copyOf(masters);
        return masters;
    }

    /** The master of that name at the last {@link #brokers()}, which a consumer's review calls every few seconds. Does not block. */
    Broker lastSeen(String broker) {
        return lastMasters.stream()
                .filter(master -> master.name.equals(broker))
                .findFirst()
                .orElseThrow(() -> new MqException(
                        MqException.Reason.UNAVAILABLE,
                        "the broker " + broker + " has no master registered with the name server"));
    }

    /**
     * The masters, once they include each that was seen earlier and still answers for the topic. A name server drops a running
     * broker for up to 30 seconds when a call between them times out, and that broker would bring back what is deleted meanwhile.
     */
    List<Broker> brokersToDeleteFrom(String topic) {
        List<Broker> masters = new ArrayList<>();
        await("a broker that has the topic " + topic + " to register with the name server again", () -> {
            masters.clear();
            masters.addAll(brokers());
            return brokers.values().stream()
                    .filter(seen -> masters.stream().noneMatch(master -> master.name.equals(seen.name)))
                    .noneMatch(dropped -> answersFor(dropped, topic));
        });
        return masters;
    }

    /**
     * The topic on the brokers that can be reached, or nothing if it does not exist. Routes will not do for this: they lack
     * the topics of a broker that is restarting, and may keep deleted ones.
     */
    List<Shard> shards(String topic) {
        List<Shard> shards = new ArrayList<>();
        MqException unreachable = null;
        for (Broker broker : brokers()) {
            try {
                Optional.ofNullable(broker.shard(topic)).ifPresent(shards::add);
            } catch (MqException e) {
                if (!e.isTransient()) {
                    throw e;
                }
                unreachable = e;
            }
        }
        if (shards.isEmpty() && unreachable != null) {
            throw unreachable;
        }
        return shards;
    }

    /** Never empty. */
    List<Shard> shards(TopicSpec topic) {
        List<Shard> shards = shards(NativeNames.topic(topic));
        if (shards.isEmpty()) {
            throw topic.notFound();
        }
        return shards;
    }

    /** A proxy that asks for a route too early takes the topic for missing during the next 20 seconds. */
    void awaitRoute(List<Shard> shards) {
        String topic = shards.get(0).topic();
        await("the name server to learn of the topic " + topic, () -> {
            Command route = askNameServer(Command.Type.ROUTE.with(Map.of("topic", topic)), Command.TOPIC_MISSING);
            return route.code == Command.SUCCESS
                    && route.json().path("queueDatas").size() >= shards.size();
        });
    }

    /** Name servers do not talk to each other. One that is down has forgotten the route by the time it is back. */
    void deleteRoute(String topic) {
        for (InetSocketAddress nameServer : nameServers) {
            try {
                remoting.call(
                        nameServer,
                        Command.Type.DELETE_ROUTE.with(
                                name == null ? Map.of("topic", topic) : Map.of("topic", topic, "clusterName", name)));
            } catch (MqException e) {
                if (!e.isTransient()) {
                    throw e;
                }
            }
        }
    }

    /** Runs a change of the topic or its groups while no other client does. Creating either overwrites what is there. */
    void exclusively(String topic, String thing, Runnable change) {
        Broker first = brokers().get(0);
        String lock = "change " + thing;
        // A thread whose connection broke in the middle finds the lock its own when it tries again.
        String owner = PROCESS + "-" + Thread.currentThread().getId();
        await("another client to finish changing " + thing, () -> first.tryLock(topic, lock, owner));
        try {
            change.run();
        } finally {
            first.unlock(topic, lock, owner);
        }
    }

    void await(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (Duration.ofNanos(System.nanoTime() - start).compareTo(timeout) > 0) {
                throw new MqException(
                        MqException.Reason.TIMEOUT, "waited " + timeout.toMillis() + " ms for " + what + "; try again");
            }
            pause(POLL);
        }
    }

    void close() {
        remoting.close();
    }

    /** One that does not answer is forgotten, so that a retired broker costs one attempt. */
    private boolean answersFor(Broker dropped, String topic) {
        try {
            return dropped.shard(topic) != null;
        } catch (MqException e) {
            brokers.values().remove(dropped);
            return false;
        }
    }

    private Command askNameServer(Command request, int... tolerated) {
        int first = preferred;
        for (int tried = 1; ; tried++) {
            int index = (first + tried - 1) % nameServers.size();
            try {
                Command response = remoting.call(nameServers.get(index), request, tolerated);
                preferred = index;
                return response;
            } catch (MqException e) {
                if (!e.isTransient() || tried == nameServers.size()) {
                    throw e;
                }
            }
        }
    }
}

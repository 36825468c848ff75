package io.portmq.rocket;

import io.portmq.rocket.grpc.ProxyChannel;
import io.portmq.rocket.grpc.Receipt;
import java.time.Duration;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Collectors;

/**
 * Acks on the brokers themselves. A stock proxy passes acks on singly, and a broker stores, times and reads back a record for
 * each. Asked directly, it keeps one record for all that a poll took from a queue. The loop
 * owns it, but for {@link #close()}.
 */
final class DirectAcks {
    /** Short enough to leave the proxy most of a lease for the same acks. Acking twice does no harm. */
    static final Duration PATIENCE = Duration.ofSeconds(1);

    /** How long the proxy gets all acks after a failure. */
    private static final Duration REST = Duration.ofSeconds(10);

    private final ProxyChannel proxy;
    private final Cluster cluster;
    private final ExecutorService mayBlock;
    private final Duration patience;
    private long restsUntil = System.nanoTime();

    DirectAcks(ProxyChannel proxy, Cluster cluster, ExecutorService mayBlock, Duration patience) {
        this.proxy = proxy;
        this.cluster = cluster;
        this.mayBlock = mayBlock;
        this.patience = patience;
    }

    /** For leases of an unordered group that still run. Completes with false unless every broker has answered with success. */
    CompletableFuture<Boolean> tryAck(String topic, String group, List<Receipt> receipts) {
        if (System.nanoTime() - restsUntil < 0) {
            return CompletableFuture.completedFuture(false);
        }
        CompletableFuture<Boolean> stored = new CompletableFuture<>();
        proxy.schedule(patience, () -> stored.complete(false));
        try {
            mayBlock.execute(() -> stored.complete(!stored.isDone() && send(topic, group, receipts)));
        } catch (RejectedExecutionException closing) {
            stored.complete(false);
        }
        return stored.whenCompleteAsync(
                (success, never) -> {
                    if (!success) {
                        restsUntil = System.nanoTime() + REST.toNanos();
                    }
                },
                proxy::execute);
    }

    void close() {
        mayBlock.shutdown();
    }

    private boolean send(String topic, String group, List<Receipt> receipts) {
        try {
            Map<Receipt.Checkpoint, BitSet> acked = new HashMap<>();
            for (Receipt receipt : receipts) {
                Receipt.Checkpoint checkpoint = receipt.checkpoint();
                acked.computeIfAbsent(checkpoint, first -> new BitSet())
                        .set(Math.toIntExact(receipt.offset() - checkpoint.startOffset()));
            }
            acked.entrySet().stream()
                    .collect(Collectors.groupingBy(
                            each -> each.getKey().broker(),
                            Collectors.mapping(
                                    each -> entry(topic, group, each.getKey(), each.getValue()), Collectors.toList())))
                    .forEach((broker, entries) -> cluster.lastSeen(broker)
                            .call(Command.Type.ACK_BATCH.withBody(Map.of("brokerName", broker, "acks", entries))));
            return true;
        } catch (RuntimeException e) {
            System.getLogger("io.portmq").log(System.Logger.Level.DEBUG, "acks go through the proxy for now", e);
            return false;
        }
    }

    /** The short names are the broker's. */
    private static Map<String, Object> entry(String topic, String group, Receipt.Checkpoint of, BitSet fromStart) {
        return Map.ofEntries(
                Map.entry("c", group),
                Map.entry("t", topic),
                Map.entry("r", of.topicType()),
                Map.entry("q", of.queue()),
                Map.entry("so", of.startOffset()),
                Map.entry("rq", of.reviveQueue()),
                Map.entry("pt", of.beganAt()),
                Map.entry("it", of.millis()),
                Map.entry("b", Base64.getEncoder().encodeToString(fromStart.toByteArray())));
    }
}

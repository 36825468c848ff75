package io.portmq.rocket;

import io.portmq.MqException;
import io.portmq.rocket.grpc.Failures;
import io.portmq.rocket.grpc.GroupSession;
import io.portmq.rocket.grpc.ProxyChannel;
import io.portmq.rocket.grpc.Receipt;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Renews the leases of one session's messages, and ends them as told. A call that fails is repeated for as long as the lease
 * lasts. The proxy could renew them too, but would keep a dead consumer's messages for two minutes. The loop owns it.
 */
final class Leases {
    /** The proxy's limits. */
    static final Duration SHORTEST = Duration.ofSeconds(10);

    static final Duration LONGEST = Duration.ofHours(12);

    static final Hold.Ending ACK = new Hold.Removal();
    static final Hold.Ending RELEASE = new Hold.Return(Duration.ZERO, false);

    /** Each renewal is a call of its own, so leases grow with their number, to keep those under 250 a second. */
    private static final Duration PER_MESSAGE = Duration.ofMillis(10);

    private static final int MAX_CALLS = 64;
    private static final int ACK_BATCH = 128;

    private final ProxyChannel proxy;
    private final GroupSession session;
    private final Shortcut shortcut;
    private final Runnable onProgress;
    private final Consumer<MqException> onLoss;
    private final Set<Hold> holds = new LinkedHashSet<>();
    private final ArrayDeque<Hold> due = new ArrayDeque<>();
    private int calls;
    private int ending;

    /** A cheaper way than the proxy to ack several messages whose leases still run. */
    interface Shortcut {
        Shortcut NONE = receipts -> CompletableFuture.completedFuture(false);

        /** Completes soon, and with true if the broker has the acks. */
        CompletableFuture<Boolean> tryAck(List<Receipt> receipts);
    }

    Leases(
            ProxyChannel proxy,
            GroupSession session,
            Shortcut shortcut,
            Runnable onProgress,
            Consumer<MqException> onLoss) {
        this.proxy = proxy;
        this.session = session;
        this.shortcut = shortcut;
        this.onProgress = onProgress;
        this.onLoss = onLoss;
    }

    /** How long a lease should be that starts now. */
    Duration length() {
        Duration length = PER_MESSAGE.multipliedBy(holds.size());
        return length.compareTo(SHORTEST) < 0 ? SHORTEST : length.compareTo(LONGEST) > 0 ? LONGEST : length;
    }

    /** The time is when the poll was sent. */
    void add(Hold hold, long askedAt, Duration length) {
        holds.add(hold);
        extend(hold, askedAt, length);
    }

    /** Takes effect at the next {@link #flush()}. The first ending wins. */
    void end(Hold hold, Hold.Ending how) {
        if (hold.ending == null && holds.contains(hold)) {
            hold.ending = how;
            ending++;
            queue(hold);
        }
    }

    /** Whether the broker has every ending so far. */
    boolean isSettled() {
        return ending == 0;
    }

    boolean isEmpty() {
        return holds.isEmpty();
    }

    /** Starts the renewals that are due, and repeats what has failed. To be called a few times a second. */
    void tick() {
        long now = System.nanoTime();
        for (Hold hold : holds) {
            if (hold.ending != null || now - hold.renewAt >= 0) {
                queue(hold);
            }
        }
        // A stall can outlast a lease before the connection counts as lost. Another consumer may have the message by
        // then.
        holds.stream()
                .filter(hold -> hold.ending == null && now - hold.expiresAt >= 0)
                .findAny()
                .ifPresent(hold -> onLoss.accept(lost(hold, "the proxy did not renew it in time", null)));
        flush();
    }

    void flush() {
        List<Hold> acks = new ArrayList<>();
        while (calls < MAX_CALLS && !due.isEmpty()) {
            Hold hold = due.remove();
            if (hold.ending instanceof Hold.Removal) {
                acks.add(hold);
            } else if (hold.ending instanceof Hold.Return back) {
                call(
                        session.changeLease(hold.receipt, back.delay(), back.spendsAttempt()),
                        List.of(hold),
                        receipt -> forget(hold));
            } else if (hold.ending instanceof Hold.Replacement replacement) {
                call(replacement.store().get(), List.of(hold), stored -> {
                    hold.ending = ACK;
                    due.add(hold);
                });
            } else {
                renew(hold);
            }
            if (acks.size() == ACK_BATCH) {
                ack(acks);
                acks = new ArrayList<>();
            }
        }
        if (!acks.isEmpty()) {
            ack(acks);
        }
    }

    private void renew(Hold hold) {
        Duration length = length();
        long askedAt = System.nanoTime();
        // If this client dies, the attempt that it spends is what shows a message that keeps killing its consumer.
        call(session.changeLease(hold.receipt, length, true), List.of(hold), receipt -> {
            hold.receipt = receipt;
            hold.busy = false;
            extend(hold, askedAt, length);
            if (hold.ending != null) {
                queue(hold);
            }
        });
    }

    private void ack(List<Hold> batch) {
        List<Receipt> receipts = batch.stream().map(hold -> hold.receipt).toList();
        long now = System.nanoTime();
        // Only the proxy tells that an ack has come too late.
        boolean suits = batch.size() > 1 && batch.stream().allMatch(hold -> now - hold.expiresAt < 0);
        CompletableFuture<Map<Integer, MqException>> answer = (suits ? shortcut : Shortcut.NONE)
                .tryAck(receipts)
                .thenCompose(stored -> stored ? CompletableFuture.completedFuture(Map.of()) : session.ack(receipts));
        call(answer, batch, failures -> {
            for (int i = 0; i < batch.size(); i++) {
                MqException failure = failures.get(i);
                if (failure == null) {
                    forget(batch.get(i));
                } else {
                    failed(batch.get(i), failure);
                }
            }
        });
    }

    private <T> void call(CompletableFuture<T> call, List<Hold> concerned, Consumer<T> onSuccess) {
        calls++;
        call.whenCompleteAsync(
                (result, thrown) -> {
                    calls--;
                    if (thrown == null) {
                        onSuccess.accept(result);
                    } else {
                        concerned.forEach(hold -> failed(hold, Failures.of(thrown)));
                    }
                    flush();
                    onProgress.run();
                },
                proxy::execute);
    }

    private void failed(Hold hold, MqException cause) {
        hold.busy = false;
        if (!cause.isTransient() || System.nanoTime() - hold.expiresAt >= 0) {
            forget(hold);
            onLoss.accept(lost(hold, cause.getMessage(), cause));
        }
    }

    private void queue(Hold hold) {
        if (!hold.busy) {
            hold.busy = true;
            due.add(hold);
        }
    }

    private void forget(Hold hold) {
        holds.remove(hold);
        if (hold.ending != null) {
            ending--;
        }
    }

    private static MqException lost(Hold hold, String why, @Nullable MqException cause) {
        return new MqException(
                MqException.Reason.UNAVAILABLE,
                "the lease of message " + hold.receipt.messageId() + " was lost, so it may come again: " + why,
                cause);
    }

    /** A lease counts from its request, because the answer may have been held up for any time. */
    private static void extend(Hold hold, long askedAt, Duration length) {
        hold.renewAt = askedAt + length.toNanos() * 2 / 5;
        hold.expiresAt = askedAt + length.toNanos();
    }
}

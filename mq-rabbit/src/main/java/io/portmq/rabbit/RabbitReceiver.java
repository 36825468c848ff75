package io.portmq.rabbit;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import io.portmq.MqException;
import io.portmq.spi.Incoming;
import io.portmq.spi.Receiver;
import io.portmq.spi.Settlement;
import io.portmq.spi.SubscriptionSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** Consumes a subscription, with a channel for each of its queues. Thread-safe. */
final class RabbitReceiver implements Receiver.Fetching {
    /** How long a message that the broker has counted as ready may take to arrive. */
    private static final Duration ON_ITS_WAY = Duration.ofSeconds(1);
    /** The same where another consumer may be getting it instead. */
    private static final Duration PERHAPS_ON_ITS_WAY = Duration.ofMillis(100);
    /** The pause between deliveries that ends a fetch's batch. */
    private static final long GAP_MILLIS = 2;

    private final SubscriptionSpec subscription;
    private final Listener listener;
    private final Arrivals pushed;
    private final List<QueueChannel> channels = new CopyOnWriteArrayList<>();
    /** What wakes each waiting fetch. An empty value means that the consumer has ended. */
    private final Set<BlockingQueue<Optional<Incoming>>> fetches = ConcurrentHashMap.newKeySet();

    private volatile int prefetchEach;

    RabbitReceiver(Wire wire, SubscriptionSpec subscription, Listener listener) {
        this.subscription = subscription;
        this.listener = listener;
        pushed = new Arrivals(wire, listener);
        try {
            for (String queue : Names.queues(subscription)) {
                Channel channel = wire.openChannel();
                channels.add(new QueueChannel(channel, queue, channels.size()));
                channel.addShutdownListener(this::channelClosed);
            }
        } catch (IOException | RuntimeException e) {
            channels.forEach(each -> QueueChannel.abort(each.channel));
            throw translate(e);
        }
    }

    /** On 4.x the consumer with the highest priority takes a partition over once that has nothing unacked, so random ones spread them. */
    @Override
    public void push(int prefetch) {
        prefetchEach = Math.max(1, prefetch / channels.size());
        onEach(queue -> queue.consume(
                prefetchEach,
                channels.size() > 1
                        ? Map.of("x-priority", ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE))
                        : Map.of(),
                pushed::add,
                () -> listener.broken(new MqException(
                        MqException.Reason.UNAVAILABLE,
                        "the broker cancelled the consumer of queue '" + queue.queue + "'"))));
    }

    /** A short-lived consumer gets a whole batch for the price of a few basic.gets. It gets no more, because nothing is acked before it is cancelled. */
    @Override
    public List<Incoming> fetch(int max, Duration wait) {
        QueueChannel queue = channels.get(0);
        BlockingQueue<Optional<Incoming>> arrivals = new LinkedBlockingQueue<>();
        List<Incoming> taken = new ArrayList<>();
        fetches.add(arrivals);
        try {
            Duration patience = wait.compareTo(ON_ITS_WAY) >= 0
                    ? wait
                    : Collections.max(List.of(wait, expectation(queue.counts(), 0)));
            String tag = queue.consume(
                    max, Map.of(), message -> arrivals.add(Optional.of(message)), () -> arrivals.add(Optional.empty()));
            InterruptedException interruption = null;
            boolean cancelled = false;
            try {
                cancelled = !gather(arrivals, max, patience, taken);
            } catch (InterruptedException e) {
                interruption = e;
            }
            if (taken.isEmpty()) {
                queue.roundTrip();
            }
            if (!cancelled) {
                queue.channel.basicCancel(tag);
            }
            arrivals.forEach(late -> late.ifPresent(taken::add));
            if (interruption != null) {
                for (Incoming message : taken) {
                    queue.release(message.tag());
                }
                throw MqException.interrupted(interruption);
            }
            return taken;
        } catch (IOException | ShutdownSignalException e) {
            throw translate(e);
        } finally {
            fetches.remove(arrivals);
        }
    }

    @Override
    public void settle(List<Settlement> settlements) {
        Map<Integer, List<Settlement>> byChannel = channels.size() == 1
                ? Map.of(0, settlements)
                : settlements.stream().collect(Collectors.groupingBy(QueueChannel::indexOf));
        try {
            for (Map.Entry<Integer, List<Settlement>> part : byChannel.entrySet()) {
                channels.get(part.getKey()).settle(part.getValue());
            }
        } catch (IOException | ShutdownSignalException e) {
            throw translate(e);
        }
    }

    @Override
    public void sync() {
        long before = pushed.handOver();
        List<Duration> expectations = new ArrayList<>(List.of(Duration.ZERO));
        onEach(queue -> {
            queue.awaitSettlements();
            AMQP.Queue.DeclareOk counts = queue.counts();
            if (queue.unsettled() < prefetchEach) {
                expectations.add(expectation(counts, 1));
            }
        });
        // What the queues had sent before they were counted is ahead of these answers.
        onEach(QueueChannel::roundTrip);
        long end = System.nanoTime() + Collections.max(expectations).toNanos();
        while (pushed.handOver() == before
                && System.nanoTime() - end < 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(500_000);
        }
    }

    /** Closing the channel gives messages back in order. Cancelling first would let the next consumer start behind them. */
    @Override
    public void close() {
        try {
            onEach(QueueChannel::awaitSettlements);
        } finally {
            channels.forEach(each -> QueueChannel.abort(each.channel));
        }
    }

    /** Returns false if the consumer has ended by itself. */
    private static boolean gather(
            BlockingQueue<Optional<Incoming>> arrivals, int max, Duration patience, List<Incoming> taken)
            throws InterruptedException {
        while (taken.size() < max) {
            Optional<Incoming> next = arrivals.poll(
                    taken.isEmpty() ? TimeUnit.NANOSECONDS.convert(patience) : GAP_MILLIS * 1_000_000,
                    TimeUnit.NANOSECONDS);
            if (next == null || next.isEmpty()) {
                return next == null;
            }
            taken.add(next.get());
        }
        return true;
    }

    private static Duration expectation(AMQP.Queue.DeclareOk counts, int ownConsumers) {
        if (counts.getMessageCount() == 0) {
            return Duration.ZERO;
        }
        return counts.getConsumerCount() <= ownConsumers ? ON_ITS_WAY : PERHAPS_ON_ITS_WAY;
    }

    private void channelClosed(ShutdownSignalException signal) {
        fetches.forEach(arrivals -> arrivals.add(Optional.empty()));
        if (!signal.isInitiatedByApplication()) {
            listener.broken(translate(signal));
        }
    }

    private interface Step {
        void run(QueueChannel queue) throws IOException;
    }

    private void onEach(Step step) {
        try {
            for (QueueChannel queue : channels) {
                step.run(queue);
            }
        } catch (IOException | ShutdownSignalException e) {
            throw translate(e);
        }
    }

    /** The consumer timeout is a failed precondition, but one that a new channel cures. */
    private MqException translate(Exception failure) {
        MqException error = AmqpErrors.of(failure);
        if (error.reason() == MqException.Reason.NOT_FOUND) {
            return subscription.notFound();
        }
        return error.getMessage().contains("timed out")
                ? new MqException(
                        MqException.Reason.UNAVAILABLE,
                        error.getMessage() + "; keep the hold limit below the broker's consumer_timeout",
                        failure)
                : error;
    }
}

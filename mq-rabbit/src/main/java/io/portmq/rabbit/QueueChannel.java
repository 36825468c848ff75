package io.portmq.rabbit;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import io.portmq.spi.Incoming;
import io.portmq.spi.Settlement;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** One channel that consumes one queue, and the deliveries that are unsettled on it. Its monitor guards those. */
final class QueueChannel {
    /** A receiver's tags keep the index of the channel in their lowest bits. */
    private static final int INDEX_BITS = 4;

    /** Half of the commands that a quorum queue lets a channel have in flight. */
    private static final int SAFE_COMMANDS = 16;

    final Channel channel;
    final String queue;

    private final int index;
    /** In the order of delivery, which is ascending. */
    private final Set<Long> unsettled = new LinkedHashSet<>();

    private final Object consumeLock = new Object();
    /** At most how many commands the settlements since the last consume have cost: one for each frame and each consumer that it covers. */
    private int commands;

    private int consumersWithUnsettled;

    QueueChannel(Channel channel, String queue, int index) {
        this.channel = channel;
        this.queue = queue;
        this.index = index;
    }

    static int indexOf(Settlement settlement) {
        return (int) (settlement.tag() & ((1 << INDEX_BITS) - 1));
    }

    static void abort(Channel channel) {
        try {
            channel.abort();
        } catch (IOException e) {
            // Aborting declares it and never throws it.
        }
    }

    /** Starts a consumer with a prefetch of its own, and returns its tag. */
    String consume(int prefetch, Map<String, Object> arguments, Consumer<Incoming> onMessage, Runnable onCancelled)
            throws IOException {
        // The prefetch applies to the next consumer, so no other may come between.
        synchronized (consumeLock) {
            noteConsumer();
            channel.basicQos(prefetch);
            return channel.basicConsume(
                    queue,
                    false,
                    arguments,
                    (tag, delivery) -> {
                        long number = delivery.getEnvelope().getDeliveryTag();
                        note(number);
                        onMessage.accept(MessageMapping.read(
                                (number << INDEX_BITS) | index,
                                delivery.getEnvelope().getRoutingKey(),
                                delivery.getProperties(),
                                delivery.getBody()));
                    },
                    tag -> onCancelled.run());
        }
    }

    /** One ack covers all that are older than the oldest unsettled delivery. Called by one thread at a time. */
    void settle(List<Settlement> settlements) throws IOException {
        List<Long> acks = new ArrayList<>(settlements.size());
        for (Settlement settlement : settlements) {
            if (settlement instanceof Settlement.Ack) {
                acks.add(settlement.tag() >> INDEX_BITS);
            } else {
                release(settlement.tag());
            }
        }
        Collections.sort(acks);
        long oldest = forget(acks);
        for (int i = 0; i < acks.size(); i++) {
            boolean coveredByNext = i + 1 < acks.size() && acks.get(i + 1) < oldest;
            if (!coveredByNext) {
                channel.basicAck(acks.get(i), i > 0 && acks.get(i) < oldest);
                noteCommand();
            }
        }
    }

    /** It counts as unsettled until the nack is written, or another thread's ack of many could cover it. */
    void release(long tag) throws IOException {
        channel.basicNack(tag >> INDEX_BITS, false, true);
        forget(List.of(tag >> INDEX_BITS));
        noteCommand();
    }

    /**
     * Returns once the queue has the settlements so far. When many are in flight, the broker's channel keeps further ones back,
     * and loses them if it closes. It passes them on after any command that waits for the queue, such as a consume.
     */
    void awaitSettlements() throws IOException {
        if (mayHaveBacklog()) {
            Queue<Incoming> unwanted = new ConcurrentLinkedQueue<>();
            channel.basicCancel(consume(1, Map.of("x-priority", Integer.MIN_VALUE), unwanted::add, () -> {}));
            for (Incoming message : unwanted) {
                release(message.tag());
            }
        }
        roundTrip();
    }

    /** Whatever the broker had sent on this channel has arrived when this returns. */
    void roundTrip() throws IOException {
        synchronized (consumeLock) {
            channel.basicQos(1);
        }
    }

    AMQP.Queue.DeclareOk counts() throws IOException {
        return channel.queueDeclarePassive(queue);
    }

    synchronized int unsettled() {
        return unsettled.size();
    }

    private synchronized void noteConsumer() {
        consumersWithUnsettled = unsettled.isEmpty() ? 1 : consumersWithUnsettled + 1;
        commands = consumersWithUnsettled;
    }

    private synchronized void noteCommand() {
        commands = Math.min(commands + 1, SAFE_COMMANDS);
    }

    private synchronized boolean mayHaveBacklog() {
        return commands >= SAFE_COMMANDS;
    }

    private synchronized void note(long number) {
        unsettled.add(number);
    }

    private synchronized long forget(List<Long> numbers) {
        numbers.forEach(unsettled::remove);
        return unsettled.isEmpty() ? Long.MAX_VALUE : unsettled.iterator().next();
    }
}

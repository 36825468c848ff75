package io.portmq.rabbit;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import io.portmq.MqException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Runs topology commands on the consuming connection, which a memory alarm does not block. An error closes its channel, so
 * each command has one to itself. Thread-safe.
 */
final class Admin {
    interface Command<T> {
        T run(Channel channel) throws IOException;
    }

    private final Wire wire;

    private final Queue<Channel> idle = new ConcurrentLinkedQueue<>();

    Admin(Wire wire) {
        this.wire = wire;
    }

    <T> T call(Command<T> command) {
        Channel channel = idle.poll();
        try {
            if (channel == null || !channel.isOpen()) {
                channel = wire.openChannel();
            }
            T result = command.run(channel);
            idle.add(channel);
            return result;
        } catch (IOException | ShutdownSignalException e) {
            // After a timeout it is still open, and nobody knows which answer it gives next.
            if (channel != null && channel.isOpen()) {
                QueueChannel.abort(channel);
            }
            throw AmqpErrors.of(e);
        }
    }

    boolean hasExchange(String name) {
        return exists(channel -> channel.exchangeDeclarePassive(name));
    }

    boolean hasQueue(String name) {
        return exists(channel -> channel.queueDeclarePassive(name));
    }

    /** Declares a durable exchange. */
    void exchange(String name, String type, boolean internal, Map<String, Object> arguments) {
        call(channel -> channel.exchangeDeclare(name, type, true, false, internal, arguments));
    }

    /** Declares a quorum queue that never drops a message for being delivered too often, as 4.x does by default after 20 returns. */
    void quorumQueue(String name, Map<String, Object> more) {
        Map<String, Object> arguments = new HashMap<>(more);
        arguments.put("x-queue-type", "quorum");
        // 4.x takes -1 for no limit, but 3.10 then drops a message at its first return.
        arguments.put("x-delivery-limit", Integer.MAX_VALUE);
        call(channel -> channel.queueDeclare(name, true, false, false, arguments));
    }

    /** The arguments with which a quorum queue passes what it gives up to an exchange, with no loss even in a crash. */
    static Map<String, Object> deadLetteringTo(String exchange) {
        return new HashMap<>(Map.of(
                "x-dead-letter-exchange",
                exchange,
                "x-dead-letter-strategy",
                "at-least-once",
                "x-overflow",
                "reject-publish"));
    }

    void deleteExchange(String name) {
        call(channel -> channel.exchangeDelete(name));
    }

    private boolean exists(Command<?> passive) {
        try {
            call(passive);
            return true;
        } catch (MqException e) {
            if (e.reason() == MqException.Reason.NOT_FOUND) {
                return false;
            }
            throw e;
        }
    }
}

package io.portmq.rocket.grpc;

import io.portmq.MqException;

/** A receipt handle, which also says where its message is stored. Each change of the lease replaces it. Immutable. */
public final class Receipt {
    private static final int START_OFFSET = 0;
    private static final int BEGAN_AT = 1;
    private static final int MILLIS = 2;
    private static final int REVIVE_QUEUE = 3;
    private static final int TOPIC_TYPE = 4;
    private static final int BROKER = 5;
    private static final int QUEUE = 6;
    private static final int OFFSET = 7;
    private static final int LOG_OFFSET = 8;

    private final String messageId;
    final String handle;
    final long receivedAt = System.nanoTime();

    /**
     * One queue of a topic, or of a group's retry topic.
     *
     * @param broker the broker's name
     * @param retry whether it belongs to the retry topic
     * @param id its number on that broker
     */
    public record QueueId(String broker, boolean retry, int id) {}

    /**
     * The broker's record of the leases that one poll took from one queue, or of one changed lease.
     *
     * @param broker the broker's name
     * @param topicType the broker's code for the topic itself, or for a kind of retry topic
     * @param queue its number on that broker
     * @param startOffset where in the queue the poll began
     * @param reviveQueue where the broker keeps the record
     * @param beganAt by the broker's clock, in milliseconds
     * @param millis how long the leases last
     */
    public record Checkpoint(
            String broker, String topicType, int queue, long startOffset, int reviveQueue, long beganAt, long millis) {}

    Receipt(String messageId, String handle) {
        this.messageId = messageId;
        this.handle = handle;
    }

    public String messageId() {
        return messageId;
    }

    /** They are not kept, because a client may hold very many receipts. */
    private static String[] fields(String handle) {
        String[] fields = handle.split(" ", -1);
        if (fields.length <= OFFSET) {
            throw new MqException(
                    MqException.Reason.UNSUPPORTED,
                    "the proxy's receipt handles have an unknown form; use Apache RocketMQ 5");
        }
        return fields;
    }

    public QueueId queue() {
        String[] fields = fields(handle);
        return new QueueId(fields[BROKER].intern(), !fields[TOPIC_TYPE].equals("0"), Integer.parseInt(fields[QUEUE]));
    }

    public Checkpoint checkpoint() {
        String[] fields = fields(handle);
        return new Checkpoint(
                fields[BROKER],
                fields[TOPIC_TYPE],
                Integer.parseInt(fields[QUEUE]),
                Long.parseLong(fields[START_OFFSET]),
                Integer.parseInt(fields[REVIVE_QUEUE]),
                Long.parseLong(fields[BEGAN_AT]),
                Long.parseLong(fields[MILLIS]));
    }

    public long offset() {
        return Long.parseLong(fields(handle)[OFFSET]);
    }

    /** Its place in the broker's commit log, or -1. */
    public long logOffset() {
        String[] fields = fields(handle);
        return fields.length > LOG_OFFSET ? Long.parseLong(fields[LOG_OFFSET]) : -1;
    }

    /**
     * A changed lease covers this message alone, but a proxy in local mode leaves the batch's first offset in the new
     * handle. An ack with that would match nothing, and the message would come again.
     */
    Receipt replacedBy(String newHandle) {
        String[] corrected = fields(newHandle);
        corrected[START_OFFSET] = corrected[OFFSET];
        return new Receipt(messageId, String.join(" ", corrected));
    }
}

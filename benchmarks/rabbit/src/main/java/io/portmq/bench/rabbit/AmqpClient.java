package io.portmq.bench.rabbit;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import io.portmq.bench.Client;
import io.portmq.bench.Feed;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Date;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.support.ExecutorServiceAdapter;

/** amqp-client by hand: two connections, pipelined confirms, no property but persistence, the handler on the reader, and one ack for many messages. */
final class AmqpClient implements Client {
    private static final int PREFETCH = Integer.getInteger("amqp.prefetch", 256);
    private static final int ACK_EVERY = PREFETCH / 2;

    private final ConnectionFactory factory = new ConnectionFactory();
    private final Channel channel;
    private final String topic;
    private final boolean stamped;

    /** Stamped messages have an id and a timestamp, as all of PortMQ's do. */
    AmqpClient(String url, String topic, boolean stamped) throws Exception {
        this.stamped = stamped;
        this.topic = topic;
        factory.setUri(url);
        factory.setAutomaticRecoveryEnabled(false);
        channel = factory.newConnection().createChannel();
        channel.confirmSelect();
    }

    /** Spares each delivery a change of thread. It suits only a handler that never blocks. */
    static ExecutorService onTheReader() {
        return new ExecutorServiceAdapter(new SyncTaskExecutor());
    }

    @Override
    public void publish(Feed feed) throws IOException {
        channel.clearConfirmListeners();
        channel.addConfirmListener(new Confirms(feed, channel.getNextPublishSeqNo()));
        for (byte[] body = feed.next(); body != null; body = feed.next()) {
            send(body);
        }
    }

    @Override
    public void publishAndWait(byte[] body) throws Exception {
        send(body);
        channel.waitForConfirmsOrDie(30_000);
    }

    @Override
    public void consume(Consumer<ByteBuffer> handler) throws Exception {
        Channel consuming = factory.newConnection(onTheReader()).createChannel();
        consuming.basicQos(PREFETCH);
        consuming.basicConsume(
                topic + ":sub",
                false,
                (consumer, delivery) -> {
                    handler.accept(ByteBuffer.wrap(delivery.getBody()));
                    if (delivery.getEnvelope().getDeliveryTag() % ACK_EVERY == 0) {
                        consuming.basicAck(delivery.getEnvelope().getDeliveryTag(), true);
                    }
                },
                consumer -> {});
    }

    private AMQP.BasicProperties properties() {
        return stamped
                ? new AMQP.BasicProperties.Builder()
                        .deliveryMode(2)
                        .messageId(new UUID(0, System.nanoTime()).toString())
                        .timestamp(Date.from(Instant.now()))
                        .build()
                : MessageProperties.MINIMAL_PERSISTENT_BASIC;
    }

    private void send(byte[] body) throws IOException {
        channel.basicPublish(topic, "", true, properties(), body);
    }
}

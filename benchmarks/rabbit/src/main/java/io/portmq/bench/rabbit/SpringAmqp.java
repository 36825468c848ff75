package io.portmq.bench.rabbit;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import io.portmq.bench.Client;
import io.portmq.bench.Feed;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;

/** Spring AMQP, in the ways that it is used. */
abstract class SpringAmqp implements Client {
    final CachingConnectionFactory connections;
    final RabbitTemplate template;
    final String topic;

    SpringAmqp(String url, String topic, CachingConnectionFactory.ConfirmType confirms) {
        this.topic = topic;
        connections = new CachingConnectionFactory(URI.create(url));
        connections.setPublisherConfirmType(confirms);
        template = new RabbitTemplate(connections);
        template.setMandatory(true);
    }

    /** Correlated confirms are what a message's own outcome takes. */
    static CorrelationData correlation(Feed feed) {
        CorrelationData correlation = new CorrelationData();
        correlation
                .getFuture()
                .thenAccept(confirm ->
                        feed.ended(confirm, confirm.ack() ? null : new IllegalStateException(confirm.reason())));
        return correlation;
    }

    final void listen(AbstractMessageListenerContainer container, Consumer<ByteBuffer> handler) {
        container.setQueueNames(topic + ":sub");
        container.setMessageListener(message -> handler.accept(ByteBuffer.wrap(message.getBody())));
        container.start();
    }

    /** Default settings, with confirms switched on. Each unconfirmed message takes a channel, so the window is small. */
    static final class Plain extends SpringAmqp {
        Plain(String url, String topic) {
            super(url, topic, CachingConnectionFactory.ConfirmType.CORRELATED);
        }

        @Override
        public int window() {
            return Integer.getInteger("spring.window", 64);
        }

        @Override
        public void publish(Feed feed) {
            for (byte[] body = feed.next(); body != null; body = feed.next()) {
                template.send(topic, "", new Message(body), correlation(feed));
            }
        }

        @Override
        public void consume(Consumer<ByteBuffer> handler) {
            listen(new SimpleMessageListenerContainer(connections), handler);
        }
    }

    /** One scoped channel on its own connection with pipelined confirms, and a direct container on the reader that acks many at once. */
    static final class Tuned extends SpringAmqp {
        Tuned(String url, String topic) {
            super(url, topic, CachingConnectionFactory.ConfirmType.SIMPLE);
            template.setUsePublisherConnection(true);
            connections.setExecutor(AmqpClient.onTheReader());
        }

        @Override
        public void publish(Feed feed) {
            template.invoke(scoped -> {
                Confirms confirms = new Confirms(feed, requireNonNull(scoped.execute(Channel::getNextPublishSeqNo)));
                Channel channel = requireNonNull(scoped.execute(own -> own));
                channel.clearConfirmListeners();
                channel.addConfirmListener(confirms);
                for (byte[] body = feed.next(); body != null; body = feed.next()) {
                    scoped.send(topic, "", new Message(body));
                }
                return scoped.waitForConfirms(30_000);
            });
        }

        @Override
        public void consume(Consumer<ByteBuffer> handler) {
            DirectMessageListenerContainer container = new DirectMessageListenerContainer(connections);
            container.setPrefetchCount(Integer.getInteger("amqp.prefetch", 256));
            container.setMessagesPerAck(Integer.getInteger("amqp.prefetch", 256) / 2);
            listen(container, handler);
        }
    }

    /** With no timeout it is one basic.get a message, which is faster than the consumer that a timeout starts for each. */
    static final class Receiving extends SpringAmqp {
        Receiving(String url, String topic) {
            super(url, topic, CachingConnectionFactory.ConfirmType.NONE);
        }

        @Override
        public void consume(Consumer<ByteBuffer> handler) {
            Client.loop(() -> {
                Message message = template.receive(topic + ":sub");
                if (message == null) {
                    Thread.sleep(100);
                } else {
                    handler.accept(ByteBuffer.wrap(message.getBody()));
                }
                return message;
            });
        }
    }
}

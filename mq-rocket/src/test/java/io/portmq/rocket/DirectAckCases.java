package io.portmq.rocket;

import static io.portmq.tck.Await.PATIENCE;
import static io.portmq.tck.Await.opened;
import static io.portmq.tck.Await.result;
import static io.portmq.tck.Messages.bodies;
import static io.portmq.tck.Messages.consumeAll;
import static io.portmq.tck.Messages.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import io.portmq.Filter;
import io.portmq.Message;
import io.portmq.Mq;
import io.portmq.Subscription;
import io.portmq.fixture.rocket.RocketFixture;
import io.portmq.rocket.grpc.GroupSession;
import io.portmq.rocket.grpc.Popped;
import io.portmq.rocket.grpc.ProxyChannel;
import io.portmq.rocket.grpc.Receipt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A broker answers a batch of acks with success even if it matches nothing, so only the end of the leases shows what it did. */
abstract class DirectAckCases {
    private static final Duration LEASE = Duration.ofSeconds(20);

    @Test
    void exactlyTheAckedMessagesAreGoneInClusterMode() {
        exactlyTheAckedMessagesAreGone(RocketFixture.sharedUrl());
    }

    @Test
    void exactlyTheAckedMessagesAreGoneInLocalModeWithCredentials() {
        exactlyTheAckedMessagesAreGone(GuardedServer.url());
    }

    @Test
    void acksThatCannotReachTheBrokerAreLeftToTheProxy() {
        try (Group group = new Group(RocketFixture.sharedUrl(), PATIENCE)) {
            group.publish(numbers(1));
            List<Receipt> receipts = group.poll().stream().map(Popped::receipt).toList();
            group.operator.close();
            assertThat(group.tryAck(receipts)).isFalse();
        }
    }

    @Test
    void acksBehindACallThatHangsAreLeftToTheProxy() {
        CountDownLatch answered = new CountDownLatch(1);
        try (Group group = new Group(RocketFixture.sharedUrl(), DirectAcks.PATIENCE)) {
            group.publish(numbers(1));
            List<Receipt> receipts = group.poll().stream().map(Popped::receipt).toList();
            group.thread.execute(() -> opened(answered));
            assertThat(group.tryAck(receipts)).isFalse();
        } finally {
            answered.countDown();
        }
    }

    /** Some come from the retry topic, some have a renewed lease, and the filter leaves gaps between the offsets. */
    private static void exactlyTheAckedMessagesAreGone(String url) {
        int count = 240;
        try (Group group = new Group(url, PATIENCE)) {
            group.publish(numbers(count));
            List<String> unacked = new ArrayList<>();
            for (int left = count; left > 0; ) {
                List<Receipt> acked = new ArrayList<>();
                for (Popped popped : group.poll()) {
                    String body = MessageMapping.fromWire(popped.message(), 0).bodyText();
                    int number = Integer.parseInt(body);
                    Receipt receipt = popped.receipt();
                    if (number % 5 == 0 && !receipt.queue().retry()) {
                        result(group.session.changeLease(receipt, Duration.ZERO, true));
                        continue;
                    }
                    left--;
                    if (number % 3 == 0) {
                        unacked.add(body);
                    } else {
                        acked.add(number % 7 == 0 ? result(group.session.changeLease(receipt, LEASE, true)) : receipt);
                    }
                }
                assertThat(group.tryAck(acked)).isTrue();
            }
            assertThat(unacked).hasSize(count / 3);
            assertThat(bodies(consumeAll(group.subscription, unacked))).containsExactlyInAnyOrderElementsOf(unacked);
            assertThat(group.subscription.fetch(1, group.mq.bounds().release()).size())
                    .isZero();
        }
    }

    /** A filtered subscription, polled and acked without the portable layer. */
    private static final class Group implements AutoCloseable {
        final String topic = Operator.uniqueName();
        final String name = topic + "%%sub";
        final Filter filter = Filter.keys("wanted");
        final ExecutorService thread = Executors.newSingleThreadExecutor();
        final Mq mq;
        final Subscription subscription;
        final Operator operator;
        final ProxyChannel proxy;
        final GroupSession session;
        final DirectAcks acks;

        Group(String url, Duration patience) {
            mq = Mq.connect(url);
            subscription = mq.declareTopic(topic).declareSubscription("sub", filter);
            operator = new Operator(url);
            operator.awaitBrokers(1);
            proxy = Operator.channel(url);
            session = GroupSession.open(proxy, topic, name);
            acks = new DirectAcks(proxy, operator.cluster, thread, patience);
        }

        void publish(List<String> bodies) {
            subscription
                    .topic()
                    .publishAll(bodies.stream()
                            .flatMap(body -> Stream.of("other", "wanted").map(Message.text(body)::withRoutingKey))
                            .toList());
        }

        /** Never empty. */
        List<Popped> poll() {
            List<Popped> polled = List.of();
            while (polled.isEmpty()) {
                polled = result(session.poll("", SqlFilter.of(name, filter), Feed.MAX_POLL, LEASE));
            }
            return polled;
        }

        boolean tryAck(List<Receipt> receipts) {
            return receipts.isEmpty()
                    || result(CompletableFuture.supplyAsync(() -> acks.tryAck(topic, name, receipts), proxy::execute)
                            .thenCompose(stored -> stored));
        }

        @Override
        public void close() {
            acks.close();
            session.close();
            proxy.close();
            operator.close();
            subscription.topic().delete();
            mq.close();
        }
    }
}

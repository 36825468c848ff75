package io.portmq.tck;

import static io.portmq.tck.Await.PATIENCE;
import static io.portmq.tck.Await.eventually;
import static io.portmq.tck.Await.result;
import static io.portmq.tck.Await.sleep;
import static io.portmq.tck.Messages.bodies;
import static io.portmq.tck.Messages.body;
import static io.portmq.tck.Messages.numbered;
import static io.portmq.tck.Messages.numbers;
import static io.portmq.tck.Messages.take;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.portmq.Batch;
import io.portmq.Delivery;
import io.portmq.Handler;
import io.portmq.Message;
import io.portmq.Mq;
import io.portmq.SubscribeOptions;
import io.portmq.Subscriber;
import io.portmq.Subscription;
import io.portmq.TopicKind;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** ORD-1 and ORD-2. */
abstract class OrderRules extends Rules {
    OrderRules(CompatibilityKit kit) {
        super(kit);
    }

    /** Records what each key's handlers did, and whether two of one key ever ran at once. */
    private static final class Journal {
        private final Map<String, List<String>> handled = new ConcurrentHashMap<>();
        private final Set<String> running = ConcurrentHashMap.newKeySet();
        private final Set<String> overlaps = ConcurrentHashMap.newKeySet();

        /** Records the delivery if the work returns. */
        Handler around(Handler work) {
            return delivery -> {
                String key = requireNonNull(delivery.message().orderingKey());
                if (!running.add(key)) {
                    overlaps.add(key);
                }
                try {
                    work.handle(delivery);
                    handled.computeIfAbsent(key, ignored -> new CopyOnWriteArrayList<>())
                            .add(body(delivery));
                } finally {
                    running.remove(key);
                }
            };
        }

        int total() {
            return handled.values().stream().mapToInt(List::size).sum();
        }

        void assertComplete(int keys, int each) {
            eventually(() -> assertThat(total()).isGreaterThanOrEqualTo(keys * each));
            assertThat(overlaps).as("keys with two messages out at once").isEmpty();
            assertThat(handled)
                    .hasSize(keys)
                    .allSatisfy((key, bodies) -> assertThat(bodies).as(key).containsExactlyElementsOf(numbers(each)));
        }
    }

    /** A backend may take a round trip for each message of a key, and one deadline covers them all. */
    private Subscription interleaved(int keys, int each) {
        Subscription subscription = subscription(TopicKind.ORDERED);
        subscription
                .topic()
                .withPublishDeadline(PATIENCE)
                .publishAll(numbered(each).stream()
                        .flatMap(message -> numbers(keys).stream().map(key -> message.withOrderingKey("key-" + key)))
                        .toList());
        return subscription;
    }

    @Test
    void ord1_pipelinedMessagesOfAKeyArriveInTheOrderOfTheCalls() {
        Journal journal = new Journal();
        subscribe(interleaved(5, 200), SubscribeOptions.defaults().withConcurrency(4), journal.around(delivery -> {}));
        journal.assertComplete(5, 200);
    }

    @Test
    void ord1_afterAConsumersReconnectOnlyASuffixRepeats() {
        Subscription subscription = interleaved(1, 30);
        Link link = link();
        Mq through = connect(link);
        Inbox inbox = inbox(via(through, subscription), MANUAL.withPrefetch(10));
        for (int i = 0; i < 10; i++) {
            inbox.next().ack();
        }
        inbox.next();
        reconnect(link, through);
        Delivery resumed = inbox.next();
        int from = Integer.parseInt(body(resumed));
        assertThat(from).isLessThanOrEqualTo(10);
        resumed.ack();
        for (String expected : numbers(30).subList(from + 1, 30)) {
            Delivery delivery = inbox.next();
            assertThat(body(delivery)).isEqualTo(expected);
            delivery.ack();
        }
    }

    @Test
    void ord2_aKeyWaitsThroughRetriesWhileConsumersJoinAndLeave() {
        Subscription subscription = interleaved(12, 25);
        Journal journal = new Journal();
        Set<String> failedOnce = ConcurrentHashMap.newKeySet();
        Handler handler = journal.around(delivery -> {
            sleep(Duration.ofMillis(3));
            if (body(delivery).endsWith("3")
                    && failedOnce.add(delivery.message().id())) {
                throw new IOException("once");
            }
        });
        Supplier<Subscriber> join = () -> subscribe(
                via(connect(), subscription).withRetry(quickRetry(5)),
                SubscribeOptions.defaults().withConcurrency(3).withPrefetch(16),
                handler);
        Subscriber first = join.get();
        Subscriber second = join.get();
        eventually(() -> assertThat(journal.total()).isGreaterThan(60));
        assertThat(join.get().health().isHealthy()).isTrue();
        first.close();
        eventually(() -> assertThat(journal.total()).isGreaterThan(150));
        second.close();
        journal.assertComplete(12, 25);
    }

    @Test
    void ord2_closingTheActiveConsumerInMidHandlerHandsTheKeyOver() {
        Subscription subscription = subscription(TopicKind.ORDERED);
        Journal journal = new Journal();
        CompletableFuture<Integer> active = new CompletableFuture<>();
        List<Subscriber> subscribers = IntStream.range(0, 2)
                .mapToObj(index -> subscribe(
                        via(connect(), subscription),
                        SubscribeOptions.defaults().withPrefetch(5),
                        journal.around(delivery -> {
                            if (body(delivery).equals("6") && active.complete(index)) {
                                sleep(SECOND);
                            }
                        })))
                .toList();
        subscription.topic().publishAll(numbered(20, "k"));
        subscribers.get(result(active)).close();
        journal.assertComplete(1, 20);
    }

    @Test
    void ord2_pullAndPushNeverHaveOneKeyAtOnce() {
        Subscription subscription = interleaved(1, 3);
        Batch batch = subscription.fetch(10, PATIENCE);
        assertThat(bodies(batch.deliveries())).containsExactly("0");
        Inbox rival = inbox(via(connect(), subscription));
        assertEmpty(subscription);
        batch.deliveries().get(0).nack(Duration.ofMillis(20));
        Delivery retried = take(subscription, 1).get(0);
        assertThat(body(retried) + "#" + retried.attempt()).isEqualTo("0#2");
        assertThat(rival.size()).isZero();
        retried.deadLetter("give up");
        assertThat(bodies(rival.next(2))).containsExactly("1", "2");
    }

    @Test
    void ord2_otherKeysGoOnWhileOneIsStuck() {
        Subscription subscription = interleaved(1, 300);
        subscription
                .topic()
                .publishAll(numbers(40).stream()
                        .map(key -> Message.text("free").withOrderingKey(key))
                        .toList());
        Inbox free = new Inbox();
        CountDownLatch go = new CountDownLatch(1);
        subscribe(subscription, SubscribeOptions.defaults().withConcurrency(2), delivery -> {
            if (body(delivery).equals("free")) {
                free.handle(delivery);
            } else {
                go.await();
            }
        });
        closing(go::countDown);
        assertThat(free.next(mq().bounds().partitions() == 0 ? 40 : 15)).isNotEmpty();
    }
}

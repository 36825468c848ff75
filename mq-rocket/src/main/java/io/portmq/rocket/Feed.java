package io.portmq.rocket;

import static java.util.Objects.requireNonNull;

import io.portmq.Message;
import io.portmq.MqException;
import io.portmq.rocket.grpc.Failures;
import io.portmq.rocket.grpc.GroupSession;
import io.portmq.rocket.grpc.Popped;
import io.portmq.rocket.grpc.ProxyChannel;
import io.portmq.rocket.grpc.Receipt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Polls a subscription's brokers for one taker at a time. A poll cannot be called off, so a feed outlives its taker: until its
 * last poll has ended it releases what they bring, unless a new taker claims it. The loop owns it, but for the methods that say
 * otherwise.
 */
final class Feed {
    /** The broker's limit. */
    static final int MAX_POLL = 32;

    private static final int MAX_POLLS = 8;
    private static final Duration TICK = Duration.ofMillis(100);
    private static final int TICKS_A_HEARTBEAT = 100;
    private static final int TICKS_A_RENEWAL = 3;

    /** A poll this old probably waits on its broker, so its room may be offered to another. */
    private static final long PARKED = TICK.toNanos();

    /** The answer to a younger poll may be on its way. Closing the connection under it would cost its messages an attempt. */
    private static final long ANSWERED = TimeUnit.MILLISECONDS.toNanos(500);

    final Leases leases;

    /** The offset after the last one read, for each queue. Any thread may look. */
    final Map<Receipt.QueueId, Long> read = new ConcurrentHashMap<>();

    private final ProxyChannel proxy;
    private final GroupSession session;
    private final LeftOvers leftOvers;
    private final Consumer<Feed> onEnd;
    private final String group;
    private final String sql;
    private final FilterTrust trust;
    private final AtomicBoolean claimed = new AtomicBoolean(true);
    private final List<Poll> polls = new ArrayList<>();
    private final List<Waiter> waiters = new ArrayList<>();

    /** The brokers to poll, the one that was served last at the end, each with how many polls it may have. */
    private final Map<String, Integer> brokers = new LinkedHashMap<>();

    private volatile Source source;
    private volatile @Nullable Taker taker;
    private volatile boolean spoiled;

    /** Whether a poll waits for a review to confirm the filter. */
    private boolean heldBack;

    private int checks;
    private long ticks;
    private boolean ended;

    /** Who gets the messages. Called on the loop. */
    interface Taker {
        /** How many more messages it wants from the broker, polls under way included. */
        int room(String broker);

        /** The most that one poll should take. */
        int pollSize();

        /** Whether several polls of one broker may be under way. */
        boolean overlapsPolls();

        /** The result of one poll, which may be empty. The taker ends each lease. */
        void take(String broker, List<Hold> messages);

        void tick();

        void broken(MqException cause);
    }

    private static final class Poll {
        final String broker;
        final int size;
        final long startedAt = System.nanoTime();

        Poll(String broker, int size) {
            this.broker = broker;
            this.size = size;
        }

        boolean isYoungerThan(long nanos) {
            return System.nanoTime() - startedAt < nanos;
        }
    }

    private record Waiter(BooleanSupplier condition, CompletableFuture<Void> met) {}

    /** It starts out claimed. */
    Feed(
            ProxyChannel proxy,
            GroupSession session,
            Leases.Shortcut acks,
            Source source,
            LeftOvers leftOvers,
            Consumer<Feed> onEnd) {
        this.proxy = proxy;
        this.session = session;
        this.source = source;
        this.leftOvers = leftOvers;
        this.onEnd = onEnd;
        group = NativeNames.group(source.spec());
        sql = SqlFilter.of(group, source.spec().filter());
        trust = new FilterTrust(source);
        leases = new Leases(proxy, session, acks, this::proceed, this::fail);
        proxy.execute(this::tick);
    }

    /** For any thread: reserves an idle feed of that source. */
    boolean claim(Source wanted) {
        return !spoiled && wanted.continues(source) && claimed.compareAndSet(false, true);
    }

    void attach(Taker next, Source current) {
        taker = next;
        assign(current);
        if (spoiled) {
            next.broken(new MqException(MqException.Reason.UNAVAILABLE, "a poll of " + source.spec() + " failed"));
        }
    }

    /** The taker has ended all its leases. */
    void detach() {
        taker = null;
        claimed.set(false);
        proceed();
    }

    /** For the watcher, and blocks: looks the subscription up again. */
    void review(Catalog catalog) {
        if (taker == null || spoiled) {
            return;
        }
        try {
            Source current = catalog.prepare(source.spec());
            proxy.execute(() -> assign(current));
        } catch (RuntimeException e) {
            MqException cause = Failures.of(e);
            proxy.execute(() -> {
                // Messages can flow while a name server is away.
                if (!cause.isTransient() || heldBack) {
                    fail(cause);
                }
            });
        }
    }

    /** For any thread: completes once the condition holds on the loop. Cancelling it forgets the condition. */
    CompletableFuture<Void> when(BooleanSupplier condition) {
        Waiter waiter = new Waiter(condition, new CompletableFuture<>());
        proxy.execute(() -> {
            waiters.add(waiter);
            proceed();
        });
        return waiter.met();
    }

    /** For any thread: completes once the broker has every settlement so far. */
    CompletableFuture<Void> whenSettled() {
        return when(leases::isSettled);
    }

    int brokerCount() {
        return source.brokers().size();
    }

    /** Whether nothing is leased, or likely to be on its way here. */
    boolean isQuiet() {
        return leases.isEmpty() && polls.stream().noneMatch(poll -> poll.isYoungerThan(ANSWERED));
    }

    /** To be called after anything that may call for a poll, or that someone waits for. */
    void proceed() {
        Taker current = taker;
        if (current != null && !spoiled) {
            for (String broker : List.copyOf(brokers.keySet())) {
                startPolls(current, broker);
            }
        }
        waiters.removeIf(waiter -> waiter.met().isDone()
                || (waiter.condition().getAsBoolean() && waiter.met().complete(null)));
        if (current == null
                && polls.isEmpty()
                && checks == 0
                && leases.isEmpty()
                && claimed.compareAndSet(false, true)) {
            ended = true;
            session.close();
            onEnd.accept(this);
        }
    }

    private void assign(Source current) {
        if (!current.continues(source)) {
            fail(new MqException(MqException.Reason.UNAVAILABLE, source.spec() + " was deleted and declared again"));
        } else if (current.brokers().isEmpty()) {
            fail(new MqException(
                    MqException.Reason.UNAVAILABLE,
                    "no broker lets " + source.spec().topic() + " be read"));
        } else {
            source = current;
            trust.renew(current.lookedUpAt());
            heldBack = false;
            brokers.keySet().retainAll(current.brokers().keySet());
            current.brokers().keySet().forEach(broker -> brokers.putIfAbsent(broker, 1));
            proceed();
        }
    }

    private void startPolls(Taker current, String broker) {
        while (true) {
            int room = current.room(broker);
            int underWay = 0;
            boolean parked = false;
            for (Poll poll : polls) {
                boolean here = poll.broker.equals(broker);
                underWay += here ? 1 : 0;
                parked |= here && !poll.isYoungerThan(PARKED);
                room -= here || (current.overlapsPolls() && poll.isYoungerThan(PARKED)) ? poll.size : 0;
            }
            int allowed = current.overlapsPolls() ? brokers.getOrDefault(broker, 0) : 1;
            // A message that arrives while the broker parks a poll wakes nobody. A second poll finds it.
            if (allowed == 1 && parked && current.overlapsPolls()) {
                allowed = 2;
            }
            // A small poll costs as much as a full one, so only the first may be small.
            if (underWay >= allowed || room < (underWay == 0 ? 1 : current.pollSize())) {
                return;
            }
            heldBack = !trust.holds();
            if (heldBack) {
                return;
            }
            Poll poll = new Poll(broker, Math.min(room, current.pollSize()));
            Duration lease = leases.length();
            polls.add(poll);
            brokers.put(broker, requireNonNull(brokers.remove(broker)));
            session.poll(broker, sql, poll.size, lease)
                    .whenCompleteAsync(
                            (messages, thrown) -> {
                                polls.remove(poll);
                                if (thrown == null) {
                                    // Each full answer allows one more poll, as a backlog calls for; any other leaves
                                    // one.
                                    brokers.computeIfPresent(
                                            broker,
                                            (name, limit) ->
                                                    messages.size() == poll.size ? Math.min(MAX_POLLS, limit + 1) : 1);
                                    arrived(poll, messages, lease);
                                } else {
                                    pollFailed(broker, Failures.of(thrown));
                                }
                                proceed();
                            },
                            proxy::execute);
        }
    }

    /** The other brokers go on. This one may have restarted and lost its offsets, so it waits for the next review. */
    private void pollFailed(String broker, MqException cause) {
        brokers.remove(broker);
        if (brokers.isEmpty() || !cause.isTransient()) {
            // Opening the next receiver shows whether something is missing for good.
            fail(
                    cause.reason() == MqException.Reason.NOT_FOUND
                            ? new MqException(MqException.Reason.UNAVAILABLE, cause.getMessage(), cause)
                            : cause);
        }
    }

    private void arrived(Poll poll, List<Popped> messages, Duration lease) {
        trust.renew(poll.startedAt);
        // Another consumer may have these messages by now.
        boolean late = !poll.isYoungerThan(lease.toNanos());
        List<Hold> wanted = new ArrayList<>(messages.size());
        for (Popped popped : messages) {
            Message message = MessageMapping.fromWire(popped.message(), popped.bornAt());
            // An orderly group counts releases too, and its retries are the portable layer's.
            int attempt = source.spec().ordered()
                    ? 1
                    : LongRetry.earlierAttempts(popped.message()) + Math.max(1, popped.attempt());
            Hold hold = new Hold(message, attempt, popped.receipt());
            leases.add(hold, poll.startedAt, lease);
            read.merge(hold.queue, popped.receipt().offset() + 1, Math::max);
            String target = popped.message().properties().get(MessageMapping.TARGET);
            Hold.Ending postponement = source.spec().ordered() ? null : LongRetry.postponement(popped.message());
            if (spoiled || late) {
                leases.end(hold, Leases.RELEASE);
            } else if (target == null ? !source.spec().filter().matches(message) : !target.equals(group)) {
                leases.end(hold, Leases.ACK);
            } else if (postponement != null) {
                leases.end(hold, postponement);
            } else if (!isBeingChecked(hold, popped)) {
                wanted.add(hold);
            }
        }
        handOver(poll.broker, wanted);
    }

    private boolean isBeingChecked(Hold hold, Popped popped) {
        CompletableFuture<Boolean> check = leftOvers.check(source, hold, popped);
        if (check != null) {
            checks++;
            check.thenAcceptAsync(
                    leftOver -> {
                        checks--;
                        if (leftOver) {
                            leases.end(hold, Leases.ACK);
                        }
                        handOver(hold.queue.broker(), leftOver ? List.of() : List.of(hold));
                        proceed();
                    },
                    proxy::execute);
        }
        return check != null;
    }

    private void handOver(String broker, List<Hold> messages) {
        Taker current = taker;
        if (current == null) {
            messages.forEach(hold -> leases.end(hold, Leases.RELEASE));
        } else {
            current.take(broker, messages);
        }
        leases.flush();
    }

    private void fail(MqException cause) {
        spoiled = true;
        Taker current = taker;
        if (current != null) {
            current.broken(cause);
        }
    }

    private void tick() {
        if (ended || !proxy.isOpen()) {
            return;
        }
        proxy.schedule(TICK, this::tick);
        if (++ticks % TICKS_A_HEARTBEAT == 0) {
            session.heartbeat();
        }
        Taker current = taker;
        if (current != null) {
            current.tick();
        }
        if (ticks % TICKS_A_RENEWAL == 0) {
            leases.tick();
        }
        proceed();
    }
}

package io.portmq.rabbit;

import io.portmq.spi.Incoming;
import io.portmq.spi.Receiver;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives a listener the deliveries that came together in one call. The client decodes them singly, and a quick handler would
 * go to sleep and be woken for every few. Its monitor guards it, and keeps the calls in order.
 */
final class Arrivals {
    private final Wire wire;
    private final Receiver.Listener listener;
    private final List<Incoming> gathered = new ArrayList<>();
    private long handedOver;

    Arrivals(Wire wire, Receiver.Listener listener) {
        this.wire = wire;
        this.listener = listener;
    }

    /** For the connection's reader. */
    synchronized void add(Incoming message) {
        gathered.add(message);
        if (gathered.size() == 1) {
            wire.afterBurst(this::handOver);
        }
    }

    /** Returns how many the listener has had in all. */
    synchronized long handOver() {
        if (!gathered.isEmpty()) {
            listener.received(gathered);
            handedOver += gathered.size();
            gathered.clear();
        }
        return handedOver;
    }
}

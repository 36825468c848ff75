package io.portmq.rabbit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ListAddressResolver;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.ForgivingExceptionHandler;
import io.portmq.MqException;
import io.portmq.MqOptions;
import io.portmq.Tls;
import io.portmq.spi.Driver;
import io.portmq.spi.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One AMQP connection, which reports its loss and can be ended even while a write is stuck. Thread-safe. */
final class Wire {
    private static final int GOODBYE_MILLIS = 600;

    final Connection connection;

    private final Socket socket;

    private Wire(Connection connection, Socket socket) {
        this.connection = connection;
        this.socket = socket;
    }

    static Wire open(
            Endpoint endpoint, @Nullable Tls tls, InetSocketAddress address, String purpose, Driver.Host host) {
        AtomicReference<@Nullable Socket> socket = new AtomicReference<>();
        try {
            ConnectionFactory factory = configure(endpoint);
            factory.setSocketConfigurator(opened -> {
                opened.setTcpNoDelay(true);
                socket.set(opened);
            });
            if (tls == null) {
                factory.setSocketFactory(new BurstSocket.Factory());
            } else {
                factory.useSslProtocol(tls.context());
                factory.enableHostnameVerification();
            }
            var only = new ListAddressResolver(List.of(new Address(address.getHostString(), address.getPort())));
            Connection connection = factory.newConnection(new OnTheReader(), only, "portmq " + purpose);
            connection.addShutdownListener(signal -> {
                if (!signal.isInitiatedByApplication()) {
                    host.lost(new MqException(MqException.Reason.UNAVAILABLE, AmqpErrors.describe(signal), signal));
                }
            });
            return new Wire(connection, requireNonNull(socket.get()));
        } catch (IOException | TimeoutException | GeneralSecurityException | ShutdownSignalException e) {
            Socket opened = socket.get();
            if (opened != null) {
                reset(opened);
            }
            throw AmqpErrors.ofConnecting(e, endpoint);
        }
    }

    static String virtualHost(Endpoint endpoint) {
        return endpoint.path().isEmpty() ? "/" : endpoint.path();
    }

    Channel openChannel() throws IOException {
        Channel channel = connection.createChannel();
        if (channel == null) {
            throw new MqException(
                    MqException.Reason.REJECTED,
                    "all " + connection.getChannelMax()
                            + " channels of the connection are in use; spread the subscribers over more connections");
        }
        return channel;
    }

    /** For the reader: runs the task once it has decoded what has arrived. The JDK's TLS socket does not tell, so there it runs now. */
    void afterBurst(Runnable task) {
        if (socket instanceof BurstSocket plain) {
            plain.afterBurst(task);
        } else {
            task.run();
        }
    }

    /** The client's own close waits for the socket's write lock, which a stalled write never gives up. */
    static void closeAll(Wire... wires) {
        List<Thread> goodbyes = Stream.of(wires)
                .map(wire -> newThread(() -> wire.connection.abort(GOODBYE_MILLIS)))
                .toList();
        goodbyes.forEach(Thread::start);
        try {
            for (Thread goodbye : goodbyes) {
                goodbye.join(GOODBYE_MILLIS / wires.length);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Stream.of(wires).forEach(wire -> reset(wire.socket));
    }

    private static ConnectionFactory configure(Endpoint endpoint) {
        MqOptions options = endpoint.options();
        ConnectionFactory factory = new ConnectionFactory();
        // Its recovery reports lost publishes as confirmed, and lets an old tag ack another message.
        factory.setAutomaticRecoveryEnabled(false);
        factory.setVirtualHost(virtualHost(endpoint));
        if (endpoint.user() != null) {
            factory.setUsername(endpoint.user());
            factory.setPassword(requireNonNullElse(endpoint.password(), ""));
        }
        factory.setConnectionTimeout(millis(options.connectTimeout()));
        factory.setHandshakeTimeout(millis(options.connectTimeout()));
        factory.setChannelRpcTimeout(millis(options.operationTimeout()));
        factory.setRequestedHeartbeat((int) options.heartbeat().toSeconds());
        // A larger foreign message would end the connection each time it is delivered. This is the most that a broker
        // allows.
        factory.setMaxInboundMessageBodySize(512 * 1024 * 1024 + 1);
        factory.setThreadFactory(Wire::newThread);
        factory.setExceptionHandler(new ForgivingExceptionHandler() {
            @Override
            public void handleUnexpectedConnectionDriverException(Connection connection, Throwable cause) {
                // The portable layer logs the loss.
            }
        });
        return factory;
    }

    private static int millis(Duration time) {
        return (int) Math.min(Integer.MAX_VALUE, time.toMillis());
    }

    private static Thread newThread(Runnable task) {
        Thread thread = new Thread(task, "portmq-amqp");
        thread.setDaemon(true);
        return thread;
    }

    /** With a linger of zero, a TLS socket does not wait to send its closing alert. */
    private static void reset(Socket socket) {
        try (socket) {
            socket.setSoLinger(true, 0);
        } catch (IOException e) {
            // It is closed already.
        }
    }

    /** Runs consumer callbacks on the connection's reader. They never block, so a pool would only add a hand-off to each message. */
    private static final class OnTheReader extends AbstractExecutorService {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public void shutdown() {}

        @Override
        public List<Runnable> shutdownNow() {
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return false;
        }

        @Override
        public boolean isTerminated() {
            return false;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return true;
        }
    }
}

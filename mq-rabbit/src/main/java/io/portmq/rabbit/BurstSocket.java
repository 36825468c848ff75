package io.portmq.rabbit;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.net.SocketFactory;

/** A socket without TLS whose reader can put work off until it has used up the bytes that came together. Thread-safe. */
final class BurstSocket extends Socket {
    private static final int BURST_BYTES = 64 * 1024;

    private final Queue<Runnable> deferred = new ConcurrentLinkedQueue<>();

    /** For the reader: runs the task before it next asks the network, where it may have to wait. */
    void afterBurst(Runnable task) {
        deferred.add(task);
    }

    /** Called once. */
    @Override
    public InputStream getInputStream() throws IOException {
        InputStream network = new FilterInputStream(super.getInputStream()) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                for (Runnable task = deferred.poll(); task != null; task = deferred.poll()) {
                    task.run();
                }
                return in.read(into, offset, length);
            }
        };
        return new BufferedInputStream(network, BURST_BYTES);
    }

    /** The client only asks for unconnected sockets. */
    static final class Factory extends SocketFactory {
        @Override
        public Socket createSocket() {
            return new BurstSocket();
        }

        @Override
        public Socket createSocket(String host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
            throw new UnsupportedOperationException();
        }
    }
}

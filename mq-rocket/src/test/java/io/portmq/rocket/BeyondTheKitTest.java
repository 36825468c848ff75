package io.portmq.rocket;

import io.portmq.tck.CompatibilityKit;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What is particular to RocketMQ. The groups run side by side, but not beside the kit's test for leaks. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class BeyondTheKitTest {
    @BeforeAll
    static void startServers() {
        ClusterModeKitTest.startServers();
    }

    @Nested
    @Execution(ExecutionMode.CONCURRENT)
    class LocalMode extends CompatibilityKit {
        @Override
        protected String url() {
            return GuardedServer.url();
        }
    }

    @Nested
    @Execution(ExecutionMode.CONCURRENT)
    class Outages extends OutageCases {}

    @Nested
    @Execution(ExecutionMode.CONCURRENT)
    class Leasing extends LeaseCases {}

    @Nested
    @Execution(ExecutionMode.CONCURRENT)
    class Acking extends DirectAckCases {}

    @Nested
    @Execution(ExecutionMode.CONCURRENT)
    class Security extends SecurityCases {}

    @Nested
    @Execution(ExecutionMode.CONCURRENT)
    class ExistingTopology extends ExistingTopologyCases {}

    @Nested
    @Execution(ExecutionMode.CONCURRENT)
    class Traps extends TrapCases {}
}

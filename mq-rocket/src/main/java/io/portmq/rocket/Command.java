package io.portmq.rocket;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.portmq.rocket.grpc.Credentials;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A request or response of the remoting protocol. Its frame is the length of the rest, the length of the header, the header
 * in JSON, and the body. Immutable.
 */
final class Command {
    static final int SUCCESS = 0;
    static final int NO_PERMISSION = 16;
    static final int TOPIC_MISSING = 17;
    static final int OFFSET_MISSING = 22;
    static final int INVALID_PARAMETER = 29;

    /** RocketMQ leaves numeric keys unquoted. */
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_UNQUOTED_PROPERTY_NAMES)
            .build();

    private static final int VERSION = 475;
    private static final int RESPONSE_FLAG = 1;
    private static final int MAX_FRAME = 64 << 20;

    final int code;
    final String remark;
    final SortedMap<String, String> fields = new TreeMap<>();
    final byte[] body;

    /** What pairs a response with its request; -1 in a request. */
    final int answers;

    /** The requests that this driver makes. */
    enum Type {
        QUERY_OFFSET(14),
        COMMIT_OFFSET(15),
        CREATE_TOPIC(17),
        MAX_OFFSET(30),
        MIN_OFFSET(31),
        VIEW_MESSAGE(33),
        LOCK(41),
        UNLOCK(42),
        ROUTE(105),
        CLUSTERS(106),
        WRITE_GROUP(200),
        LIST_GROUPS(201),
        DELETE_GROUP(207),
        DELETE_TOPIC(215),
        DELETE_ROUTE(216),
        RESET_OFFSETS(222),
        GROUPS_OF_TOPIC(300),
        TOPICS_OF_GROUP(343),
        READ_TOPIC(351),
        WAITING_POLLS(200_055),
        ACK_BATCH(200_151);

        private final int code;

        Type(int code) {
            this.code = code;
        }

        Command with(Map<String, ?> fields) {
            return new Command(code, "", fields, new byte[0], -1);
        }

        Command withBody(Map<String, ?> body) {
            return new Command(code, "", Map.of(), JSON.writeValueAsBytes(body), -1);
        }
    }

    Command(int code, String remark, Map<String, ?> fields, byte[] body, int answers) {
        this.code = code;
        this.remark = remark;
        fields.forEach((name, value) -> this.fields.put(name, String.valueOf(value)));
        this.body = body;
        this.answers = answers;
    }

    static Command read(DataInputStream in) throws IOException {
        int length = in.readInt();
        int headerLength = in.readInt();
        if (length < 4 || length > MAX_FRAME || headerLength < 0 || headerLength > length - 4) {
            throw new IOException("it does not speak RocketMQ's remoting protocol");
        }
        // These reads reserve memory only as the bytes come.
        byte[] headerBytes = in.readNBytes(headerLength);
        byte[] body = in.readNBytes(length - 4 - headerLength);
        if (4 + headerBytes.length + body.length < length) {
            throw new EOFException("its answer is cut short");
        }
        try {
            JsonNode header = JSON.readTree(headerBytes);
            Map<String, String> fields = new HashMap<>();
            header.path("extFields")
                    .properties()
                    .forEach(
                            field -> fields.put(field.getKey(), field.getValue().asString("")));
            return new Command(
                    header.required("code").asInt(),
                    header.path("remark").asString(""),
                    fields,
                    body,
                    (header.path("flag").asInt(0) & RESPONSE_FLAG) == 0
                            ? -1
                            : header.path("opaque").asInt(0));
        } catch (JacksonException e) {
            throw new IOException("its answer cannot be read", e);
        }
    }

    void write(DataOutputStream out, int opaque, @Nullable Credentials credentials) throws IOException {
        SortedMap<String, String> signed = new TreeMap<>(fields);
        if (credentials != null) {
            signed.put("AccessKey", credentials.user());
            signed.put(
                    "Signature",
                    Base64.getEncoder()
                            .encodeToString(credentials.sign(
                                    String.join("", signed.values()).getBytes(UTF_8), body)));
        }
        byte[] header = JSON.writeValueAsBytes(Map.of(
                "code",
                code,
                "language",
                "JAVA",
                "version",
                VERSION,
                "opaque",
                opaque,
                "flag",
                0,
                "extFields",
                signed));
        out.writeInt(4 + header.length + body.length);
        out.writeInt(header.length);
        out.write(header);
        out.write(body);
    }

    JsonNode json() {
        return JSON.readTree(body);
    }

    long number(String field) {
        return Long.parseLong(fields.getOrDefault(field, ""));
    }
}

// A vecrun adapter: one JSON request a line in, one JSON reply a line out. It needs Java 17.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

public class Adapter {
    /** An example. Yours calls the code under test, and only translates. */
    static Object parsePort(Object input) {
        String text = (String) ((Map<?, ?>) input).get("text");
        if (text.matches("0*[0-9]{1,5}") && Integer.parseInt(text) <= 65535) {
            return Map.of("port", Integer.parseInt(text));
        }
        return Map.of("rejected", true);
    }

    static Map<String, Operation> operations() {
        Map<String, Operation> operations = new LinkedHashMap<>();
        operations.put("parse-port", Adapter::parsePort);
        return operations;
    }

    interface Operation {
        Object apply(Object input) throws Exception;
    }

    /** The reply's one member besides its id, as JSON. */
    static String answer(Operation operation, Map<?, ?> request) {
        if (operation == null) {
            return "\"unsupported\":" + Json.write("no operation " + request.get("operation"));
        }
        try {
            return "\"output\":" + Json.write(operation.apply(request.get("input")));
        } catch (Exception | AssertionError | StackOverflowError fault) {
            return "\"error\":" + Json.write(fault.toString());
        }
    }

    public static void main(String[] arguments) throws IOException {
        // Requests are UTF-8 whatever the locale. What the code under test prints must not be taken for a reply.
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream replies = System.out;
        System.setOut(System.err);
        var operations = operations();
        for (String line; (line = requests.readLine()) != null; ) {
            var request = (Map<?, ?>) new Json(line).read();
            String answer = answer(operations.get(request.get("operation")), request);
            replies.print("{\"id\":" + Json.write(request.get("id")) + "," + answer + "}\n");
            replies.flush();
        }
    }
}

/** JSON as Map, List, String, Number, Boolean and null, since Java has none of its own. Any library will do instead. */
final class Json {
    private final String text;
    private int at;

    /** The text must be valid JSON, as every request is. */
    Json(String text) {
        this.text = text;
    }

    Object read() {
        char first = next();
        if (first == '{') {
            var members = new LinkedHashMap<Object, Object>();
            while (next() != '}') {
                at--;
                members.put(read(), read());
            }
            return members;
        }
        if (first == '[') {
            var items = new ArrayList<Object>();
            while (next() != ']') {
                at--;
                items.add(read());
            }
            return items;
        }
        return first == '"' ? readString() : readWord();
    }

    private char next() {
        while (" \t\r\n,:".indexOf(text.charAt(at)) >= 0) {
            at++;
        }
        return text.charAt(at++);
    }

    private String readString() {
        var content = new StringBuilder();
        for (char next; (next = text.charAt(at++)) != '"'; ) {
            if (next != '\\') {
                content.append(next);
            } else if ((next = text.charAt(at++)) == 'u') {
                content.append((char) Integer.parseInt(text.substring(at, at += 4), 16));
            } else {
                content.append("\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(next)));
            }
        }
        return content.toString();
    }

    private Object readWord() {
        int start = at - 1;
        while (at < text.length() && " \t\r\n,]}".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        String word = text.substring(start, at);
        if (word.equals("null") || word.equals("true") || word.equals("false")) {
            return word.equals("null") ? null : Boolean.valueOf(word);
        }
        // A BigDecimal keeps every digit, but has no negative zero and no exponent past 32 bits.
        if (word.matches("-0(\\.0+)?([eE].*)?|.*[eE][+-]?[0-9]{10,}")) {
            return Double.valueOf(word);
        }
        return new BigDecimal(word);
    }

    /** Writes only ASCII, so that the locale does not matter. */
    static String write(Object value) {
        if (value instanceof Map<?, ?> members) {
            var out = new StringJoiner(",", "{", "}");
            members.forEach((name, member) -> out.add(write(name.toString()) + ":" + write(member)));
            return out.toString();
        }
        if (value instanceof List<?> items) {
            var out = new StringJoiner(",", "[", "]");
            items.forEach(item -> out.add(write(item)));
            return out.toString();
        }
        if (value instanceof String string) {
            var out = new StringBuilder("\"");
            for (char next : string.toCharArray()) {
                boolean isPlain = next >= ' ' && next <= '~' && next != '"' && next != '\\';
                out.append(isPlain ? String.valueOf(next) : "\\u" + Integer.toHexString(0x10000 | next).substring(1));
            }
            return out.append('"').toString();
        }
        boolean isNumber = value instanceof Number && !value.toString().matches("NaN|-?Infinity");
        if (value == null || value instanceof Boolean || isNumber) {
            return String.valueOf(value);
        }
        throw new IllegalArgumentException("not JSON: " + value);
    }
}

// The ways in which ordinary code hands a value on. Each must be followed, whether the value is harmless or not.
import { java } from "../languages.js";

const { proves, finds, carries } = java;
const bare = (value) => `\ndb.executeQuery("SELECT * FROM t WHERE id = " + ${value}); // SINK`;
const file = (name, text) => ({ [`shop/${name}.java`]: `package shop; import java.util.*;\n${text}` });
const when = (test) => `String v = x; if (${test}) v = "1";${bare("v")}`;
const sinkOf = (parameters, value) => `private void run(${parameters}) throws Exception {${bare(value)}\n}\n---`;
const FLAGS = file(
  "Flags",
  "public class Flags { public static final int FIVE = 5; public static boolean yes() { return true; } }",
);

carries(
  "sql",
  { harmless: '"1"', hostile: 'request.getParameter("v")' },
  {
    "a field of the servlet": `private String v; ${sinkOf("", "v")}v = VALUE; run();`,
    "a static field": `private static String v; ${sinkOf("", "v")}v = VALUE; run();`,
    "a field with an initial value": `private String v = "2"; ${sinkOf("", "v")}this.v = VALUE; run();`,
    "a holder": `static class H { public String v; } ${sinkOf("H h", "h.v")}H h = new H(); h.v = VALUE; run(h);`,
    "a bean": [
      `B b = new B(); b.setV(VALUE); b.setW(x);${bare("b.getV()")}`,
      file(
        "B",
        "class B { private String v, w; void setV(String v) { this.v = v; } void setW(String w) { this.w = w; } String getV() { return v; } }",
      ),
    ],
    "a bean with initial values": [
      `B b = new B(); b.setV(VALUE);${bare("b.getV()")}`,
      file("B", 'class B { private String v = ""; void setV(String v) { this.v = v; } String getV() { return v; } }'),
    ],
    "a serialisable bean": [
      bare("new B(VALUE).getV()"),
      file(
        "B",
        "class B implements java.io.Serializable { private final String v; B(String v) { this.v = v; } String getV() { return v; } }",
      ),
    ],
    "a record": [bare("new R(x, VALUE).b()"), file("R", "record R(String a, String b) {}")],
    "an inner class": `class In { String same(String v) { return v; } }\n---${bare("new In().same(VALUE)")}`,
    "an abstract class": [
      `A a = new B();${bare("a.same(VALUE)")}`,
      file(
        "A",
        "abstract class A { abstract String same(String v); } class B extends A { String same(String v) { return v; } }",
      ),
    ],
    "an anonymous class": [
      `I i = new I() { public String same(String v) { return v; } };${bare("i.same(VALUE)")}`,
      file("I", "interface I { String same(String v); }"),
    ],
    "a lambda": `java.util.function.Function<String, String> f = v -> v;${bare("f.apply(VALUE)")}`,
    "a lambda of an interface": [
      `I i = v -> v;${bare("i.same(VALUE)")}`,
      file("I", "interface I { String same(String v); }"),
    ],
    "an overload": `private String pick(String a, int b) { return a; } private String pick(int a, String b) { return b; }\n---${bare("pick(1, VALUE)")}`,
    "a chain of helpers": `private void a(String v) throws Exception { b(v); } private void b(String v) throws Exception { c(v); } private void c(String v) throws Exception { d(v); } private void d(String v) throws Exception { e(v); } private void e(String v) throws Exception { run(v); } ${sinkOf("String v", "v")}a(VALUE);`,
    "an array": `${sinkOf("String[] a", "a[2]")}String[] a = new String[5]; a[1] = x; a[2] = VALUE; run(a);`,
    "an array of arrays": `String[][] a = { { x }, { VALUE } };${bare("a[1][0]")}`,
    "an object": `${sinkOf("Object o", "(String) o")}run((Object) VALUE);`,
    "variable arguments": `${sinkOf("String... all", "all[1]")}run(x, VALUE);`,
    "a vector": `${sinkOf("Vector<String> l", "l.remove(2)")}Vector<String> l = new Vector<>(5); l.add(0, x); l.add(1, x); l.add(2, VALUE); run(l);`,
    "a map": `${sinkOf("HashMap<Integer, String> m", "m.get(2)")}HashMap<Integer, String> m = new HashMap<>(); m.put(1, x); m.put(2, VALUE); run(m);`,
    "the entries of a map": `Map<String, String> m = new HashMap<>(); m.put(x, VALUE); for (Map.Entry<String, String> e : m.entrySet())${bare("e.getValue()")}`,
    "an iterator": `List<String> l = new ArrayList<>(); l.add(VALUE); Iterator<String> i = l.iterator(); while (i.hasNext())${bare("i.next()")}`,
    "a queue": `Deque<String> q = new ArrayDeque<>(); q.offer(VALUE);${bare("q.poll()")}`,
    "a stack": `Stack<String> s = new Stack<>(); s.push(VALUE);${bare("s.pop()")}`,
    "a list of one": `List<String> l = List.of(VALUE);${bare("l.get(0)")}`,
    "an optional": bare('Optional.ofNullable(VALUE).orElse("2")'),
    "a stream": bare(
      'Arrays.asList(VALUE, "2").stream().map(v -> v.trim()).collect(java.util.stream.Collectors.joining(","))',
    ),
    "a builder that a helper fills": `private void add(StringBuilder b, String v) { b.append(v); }\n---StringBuilder b = new StringBuilder(); add(b, VALUE);${bare("b.toString()")}`,
    "a loop that runs once": `String v = x; for (int i = 0; i < 1; i++) v = VALUE;${bare("v")}`,
    "a loop that is left at once": `String v; while (true) { v = VALUE; break; }${bare("v")}`,
    "a switch on a number": `String v; switch (6) { case 6: v = VALUE; break; default: v = x; }${bare("v")}`,
    finally: `String v = x; try { v.trim(); } finally { v = VALUE; }${bare("v")}`,
  },
);

proves("sql", "closed_set", {
  "a constant of another class": [when("Flags.FIVE == 5"), FLAGS],
  "a method of another class": [when("Flags.yes()"), FLAGS],
  "a private flag": `private boolean on = true;\n---${when("on")}`,
  "a flag that is only ever set to one value": `private boolean off = false; void reset() { off = false; }\n---${when("!off")}`,
  bits: when("(6 & 3) == 2 && 1 << 2 == 4"),
  "a counter": `int i = 1; i++; ${when("i == 2")}`,
  "an empty literal": when('"".isEmpty()'),
  "a table that a static block fills": `private static final Map<String, String> T = new HashMap<>(); static { T.put("a", "1"); }\n---${bare('T.getOrDefault(x, "2")')}`,
  placeholders: bare('String.join(",", Collections.nCopies(x.length(), "?"))'),
});

proves("sql", "envelope", {
  "a loop over allowed values": `boolean ok = false; for (String a : new String[] { "1", "2" }) if (a.equals(x)) ok = true; if (!ok) return;${bare("x")}`,
  "a list of an array": `private static final String[] OK = { "1", "2" };\n---if (!Arrays.asList(OK).contains(x)) return;${bare("x")}`,
  "a helper": `private static boolean ok(String v) { return v != null && v.matches("\\\\d+"); }\n---if (!ok(x)) throw new Exception();${bare("x")}`,
});

proves("sql", "envelope", {
  "a filter of characters": `StringBuilder b = new StringBuilder(); for (char c : x.toCharArray()) if (c >= '0' && c <= '9') b.append(c);${bare("b")}`,
});

proves("xss", "envelope", {
  "an escaper that the program wrote": `private String esc(String s) { StringBuilder b = new StringBuilder(); for (int i = 0; i < s.length(); i++) { char c = s.charAt(i); switch (c) { case '<': b.append("&lt;"); break; case '>': b.append("&gt;"); break; default: b.append(c); } } return b.toString(); }\n---\nout.print("<p>" + esc(x)); // SINK`,
});

finds("sql", {
  "a joiner": `StringJoiner j = new StringJoiner(","); j.add(x);${bare("j")}`,
  "a tokenizer": bare('new StringTokenizer(x, ",").nextToken()'),
  "a recursive helper": `private String same(String v, int n) { return n == 0 ? v : same(v, n - 1); }\n---${bare("same(x, 2)")}`,
});

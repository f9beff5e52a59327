// Exploitable code that looks harmless to an analysis that takes one short cut.
import { java } from "../languages.js";

const { doubts } = java;
const bare = (value) => `\ndb.executeQuery("SELECT * FROM t WHERE id = " + ${value}); // SINK`;
const file = (name, text) => ({ [`shop/${name}.java`]: `package shop; import java.util.*;\n${text}` });
const when = (test) => `String v = "1"; if (${test}) v = x;${bare("v")}`;
const FORM = file("Form", 'class Form { private String id = "1"; String sql() { return id; } }');
const MAPPED = "new com.google.gson.Gson().fromJson(x, Form.class)";

doubts("sql", {
  "a field that a request body fills": [
    `@PostMapping("/") void save(@RequestBody Form f) throws Exception {${bare("f.sql()")}\n}\n---`,
    FORM,
  ],
  "a field that a mapper fills": [`Form f = ${MAPPED};${bare("f.sql()")}`, FORM],
  "a field that is deserialised": [
    `Form f = (Form) new ObjectInputStream(request.getInputStream()).readObject();${bare("f.sql()")}`,
    FORM,
  ],
  "a field of a field that a mapper fills": [
    `Outer o = new com.google.gson.Gson().fromJson(x, Outer.class);${bare("o.form.sql()")}`,
    { ...FORM, ...file("Outer", "class Outer { Form form; }") },
  ],
  "a field with a getter, in a list that a mapper fills": [
    `@PostMapping("/") void save(@RequestBody List<Form> all) throws Exception { for (Form f : all)${bare("f.getId()")}\n}\n---`,
    file("Form", 'class Form { private String id = "1"; public String getId() { return id; } }'),
  ],
  "a field that a constructor sets and a mapper fills": [
    `Form f = ${MAPPED};${bare("f.sql()")}`,
    file("Form", 'class Form { private String id; Form() { id = "1"; } String sql() { return id; } }'),
  ],
  "a field that a framework fills": `@QueryParam("id") private String id; Shop() { id = "1"; }\n---${bare("id")}`,
  "a field that a setter fills": `private String id; Shop() { id = "1"; } public void setId(String v) { id = v; }\n---${bare("id")}`,
  "a field that another request set": `private static String id = "1"; void doPost(HttpServletRequest r) { id = r.getParameter("v"); }\n---id = "1";${bare("id")}`,
  "a field that hides another": [
    `B b = new B(); b.set(x); b.reset();${bare("b.get()")}`,
    file(
      "A",
      'class A { String v; void set(String s) { v = s; } String get() { return v; } } class B extends A { String v; void reset() { v = "1"; } }',
    ),
  ],
  "a private method that a subclass seems to override": [
    bare("new B().go(x)"),
    file(
      "A",
      'class A { private String c(String v) { return v; } String go(String v) { return c(v); } } class B extends A { String c(String v) { return "1"; } }',
    ),
  ],
  "a static method that a subclass hides": [
    `A a = new B();${bare("a.c(x)")}`,
    file(
      "A",
      'class A { static String c(String v) { return v; } } class B extends A { static String c(String v) { return "1"; } }',
    ),
  ],
  "a method named like a reader that writes": [
    `static final Q q = new Q(); void doPost(HttpServletRequest r) { q.filter(r.getParameter("v")); }\n---${bare("q.W")}`,
    file("Q", 'class Q { String W; Q() { W = "1"; } void filter(String v) { W = v; } }'),
  ],
  "an inherited field under the name of an outer constant": [
    `static final String id = "1"; static class In extends Base { void run(Statement db) throws Exception {${bare("id")}\n} }\n---`,
    file("Base", "class Base { public String id; }"),
  ],
  "an inherited method under the name of an outer one": [
    `static String pick(String v) { return "1"; } static class In extends Base { void run(Statement db, String v) throws Exception {${bare("pick(v)")}\n} }\n---`,
    file("Base", "class Base { String pick(String v) { return v; } }"),
  ],
  "a list whose class overrides get": `List<String> l = new ArrayList<>() { public String get(int i) { return x; } }; l.add("1");${bare("l.get(0)")}`,
  "an array that a view changes": `String[] a = { "1", "2" }; Arrays.asList(a).set(0, x);${bare("a[0]")}`,
  "a list that an iterator changes": `List<String> l = new ArrayList<>(); l.add("1"); ListIterator<String> i = l.listIterator(); i.next(); i.set(x);${bare("l.get(0)")}`,
  "a list that an iterator shortens": `List<String> l = new ArrayList<>(); l.add("1"); l.add(x); Iterator<String> i = l.iterator(); i.next(); i.remove();${bare("l.get(0)")}`,
  "a map that an entry changes": `Map<String, String> m = new HashMap<>(); m.put("k", "1"); for (Map.Entry<String, String> e : m.entrySet()) e.setValue(x);${bare('m.get("k")')}`,
  "a key that its view removes": `Map<String, String> m = new HashMap<>(); m.put("k", "1"); m.keySet().remove("k");${bare('m.getOrDefault("k", x)')}`,
  "a shared key that its view removes": `static final Map<String, String> M = new HashMap<>(Map.of("k", "1")); void doPost() { M.keySet().clear(); }\n---${bare('M.getOrDefault("k", x)')}`,
  "an item that is removed by value": `List<String> l = new ArrayList<>(); l.add("1"); l.add(x); l.remove("1");${bare("l.get(0)")}`,
  "an array that a lambda fills": `String[] a = { "1" }; Runnable r = () -> a[0] = x; r.run();${bare("a[0]")}`,
  "a builder that a method reference fills": `StringBuilder b = new StringBuilder("1"); List.of(x).forEach(b::append);${bare("b")}`,
  "a builder in a list": `StringBuilder b = new StringBuilder("1"); List<StringBuilder> l = new ArrayList<>(); l.add(b); l.get(0).append(x);${bare("b")}`,
  "a builder that is cleared and filled": `StringBuilder b = new StringBuilder("1"); b.setLength(0); b.insert(0, x);${bare("b")}`,
  "an array that toArray fills": `String[] a = { "1" }; List<String> l = new ArrayList<>(); l.add(x); l.toArray(a);${bare("a[0]")}`,
  "an overflow": when("Integer.MAX_VALUE + 1 < 0"),
  "an overflow of literals": when("2147483647 + 1 < 0"),
  "a division of integers": when("7 / 2 * 2 != 7"),
  "a division of doubles in an array": `double[] d = { 7 }; ${when("d[0] / 2 > 3")}`,
  "a division that a conditional promotes": when("(true ? 7 : 0.5) / 2 > 3"),
  "a negative remainder": when("-7 % 3 < 0"),
  "a narrowing cast": when("(byte) 200 < 0"),
  "a sum of characters": when("'a' + 1 == 98"),
  "a character that is stepped": `char c = 'a'; c++; ${when("c == 'b'")}`,
  "a fall through": `String v = "1"; switch ("AB".charAt(0)) { case 'A': v = "2"; case 'B': v = x; break; default: }${bare("v")}`,
  "a labelled continue": `String v = "1"; out: for (int i = 0; i < 2; i++) { v = x; for (;;) { if (i > 0) continue out; break; } v = "1"; }${bare("v")}`,
  "a return in finally": `String f(String v) { try { return "1"; } finally { return v; } }\n---${bare("f(x)")}`,
  "a conversion that is caught": `try { Integer.parseInt(x); } catch (NumberFormatException e) { }${bare("x")}`,
  "a find in place of a match": `if (!Pattern.compile("\\\\d+").matcher(x).find()) return;${bare("x")}`,
  "an intersection of classes": `if (!x.matches("[\\\\d[^a]]+")) return;${bare("x")}`,
  "a replacement of the first": bare('x.replaceFirst("\\\\D", "")'),
  "a pattern taken for a literal": bare('x.replace("\\\\D", "")'),
  "bytes in another encoding": `String v = new String(x.replaceAll("['\\\\\\\\]", "").getBytes("UTF-16LE"));\ndb.executeQuery("SELECT '" + v + "'"); // SINK`,
  "a constant of an enum with a field": [
    `Mode.A.set(x);${bare("Mode.A.get()")}`,
    file("Mode", "enum Mode { A; private String v; void set(String s) { v = s; } String get() { return v; } }"),
  ],
  "an exception's message": `try { throw new Exception(x); } catch (Exception e) {${bare("e.getMessage()")}\n}`,
  "a helper that a page calls": [
    `static void count(Statement db, String t) throws Exception {${bare("t")}\n}\n---count(db, "1");`,
    { "a.jsp": '<% Shop.count(db, request.getParameter("v")); %>' },
  ],
  "a helper that a flow of beans names": [
    `void count(String t) throws Exception {${bare("t")}\n}\n---count("1");`,
    { "beans.xml": '<int:service-activator ref="shop" method="count"/>' },
  ],
  "a query that is built beside a harmless one": `String table() throws Exception { db.executeQuery("SELECT 1"); return "t"; }\n---
    String sql = "SELECT * FROM " + table() + " WHERE id = " + x; // SINK
    db.executeQuery(sql);`,
  "a piece that is appended beside a harmless query": `String table() throws Exception { db.executeQuery("SELECT 1"); return "t"; }\n---
    StringBuilder sql = new StringBuilder();
    sql.append(table()).append(x); // SINK
    db.executeQuery(sql.toString());`,
});

doubts("command", {
  "an environment that is filled later":
    'ProcessBuilder b = new ProcessBuilder("sh", "-c", "eval $A"); b.environment().put("A", x);\nb.start(); // SINK',
  "a command that is added to":
    'ProcessBuilder b = new ProcessBuilder("sh", "-c"); b.command().add(x);\nb.start(); // SINK',
  "a command that is added to after it is made":
    'ProcessBuilder b = new ProcessBuilder("sh", "-c"); // SINK\nb.command().add(x); b.start();',
});

doubts("xss", {
  "a script that a helper began":
    'void open(PrintWriter o) { o.print("<script>"); }\n---open(out);\nout.print(Encode.forHtml(x)); // SINK',
  "a script that an earlier turn began":
    'for (int i = 0; i < 2; i++) {\nout.print(Encode.forHtml(x)); // SINK\nout.print("<script>"); }',
});

doubts("path", {
  "a prefix of the path's text":
    'File f = new File("/srv/a", x); if (!f.getPath().startsWith("/srv/a/")) return;\nnew FileInputStream(f); // SINK',
  "a path that is not normalised":
    'Path p = Paths.get("/srv/a").resolve(x); if (!p.startsWith("/srv/a")) return;\nFiles.readAllBytes(p); // SINK',
});

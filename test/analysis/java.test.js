import { casesOf } from "./cases.js";
import { java } from "./languages.js";

const { proves, finds, doubts } = java;

const bare = (value) => `\ndb.executeQuery("SELECT * FROM t WHERE id = " + ${value}); // SINK`;
const quoted = (value) => `\ndb.executeQuery(String.format("SELECT * FROM t WHERE name = '%s'", ${value})); // SINK`;
const count = (access) => `${access} void count(String table) throws Exception {${bare("table")}\n}`;
const file = (name, text) => ({ [`shop/${name}.java`]: `package shop; import jakarta.servlet.http.*;\n${text}` });
const PICKER = file(
  "Picker",
  'interface Picker { String pick(String v); } class Safe implements Picker { public String pick(String v) { return "1"; } }',
);

proves("sql", "sanitizer", {
  parseInt: `int id = Integer.parseInt(x);${bare("id")}`,
  replaceAll: quoted('x.replaceAll("[^a-zA-Z0-9]", "")'),
});

proves("sql", "envelope", {
  matches: `if (x == null || !x.matches("\\\\d+")) throw new IllegalArgumentException();${bare("x")}`,
  "a compiled pattern": `private static final Pattern NAME = Pattern.compile("\\\\p{Alpha}+");\n---if (!NAME.matcher(x).matches()) return;${quoted("x")}`,
  "a set": `private static final Set<String> OK = Set.of("1", "2");\n---if (!OK.contains(x)) return;${bare("x")}`,
  equals: `if (!"1".equals(x) && !x.equals("2")) return;${bare("x")}`,
});

proves("sql", "closed_set", {
  "a prepared statement":
    'PreparedStatement s = db.getConnection().prepareStatement("SELECT ?"); s.setString(1, x);\ns.executeQuery(); // SINK',
  "integer division": `String v = 7 / 2 == 3 ? "1" : x;${bare("v")}`,
  "a switch expression": `String v = switch (x) { case "a" -> "1"; default -> { yield "2"; } };${bare("v")}`,
  "a table that a static block fills": `private static final Map<String, String> T = new HashMap<>(); static { T.put("a", "1"); }\n---${bare('T.getOrDefault(x, "2")')}`,
  "a builder":
    'StringBuilder sql = new StringBuilder("SELECT 1"); if (x != null) sql.append(" WHERE a = ?");\ndb.execute(sql.toString()); // SINK',
  "an array": `String[] a = new String[2]; a[0] = x; a[1] = "1";${bare("a[1]")}`,
  "an enum": `enum Sort { NAME, DATE }\n---Sort sort = Sort.valueOf(x);${bare("sort.name() + sort")}`,
  "a private flag": `private boolean isOn = true;\n---String v = x; if (isOn) v = "1";${bare("v")}`,
  "every implementation": [`Picker picker;\n---${bare("picker.pick(x)")}`, PICKER],
  "a field of a new object": `static class Box { String a, b; }\n---Box box = new Box(); box.a = x; box.b = "1";${bare("box.b")}`,
});

proves("sql", "constant_caller", { "a private method": `${count("private")}\n---count("1"); this.count("2");` });

finds("sql", {
  "a sanitizer on one branch": `if (x.length() > 9) x = String.valueOf(Integer.parseInt(x));${bare("x")}`,
  "a sanitizer for HTML": bare("Encode.forHtml(x)"),
  "a result that is dropped": `x.replaceAll("[^0-9]", "");${bare("x")}`,
  "replace, which takes no pattern": bare('x.replace("[^0-9]", "")'),
  "find without anchors": `if (!Pattern.compile("\\\\d+").matcher(x).find()) return;${bare("x")}`,
  "a guard that sends an error and goes on": `if (!x.matches("\\\\d+")) response.sendError(400);${bare("x")}`,
  "a parse whose failure is caught": `try { Integer.parseInt(x); } catch (Exception e) { e.printStackTrace(); }${bare("x")}`,
  overflow: `int big = 2147483647; String v = big + 1 > 0 ? "1" : x;${bare("v")}`,
  "division of doubles": `double d = 7; String v = d / 2 == 3 ? "1" : x;${bare("v")}`,
  "a sum of characters": `String v = 'a' + 1 == 98 ? x : "1";${bare("v")}`,
  "a builder changed through an alias": `StringBuilder a = new StringBuilder("1"), b = a; b.append(x);${bare("a")}`,
  "a list changed by a method": `void fill(List<String> list, String v) { list.add(0, v); }\n---List<String> a = new ArrayList<>(); a.add("1"); fill(a, x);${bare("a.get(0)")}`,
  "a field that another request sets": `private String last = "1"; protected void doPost(HttpServletRequest r, HttpServletResponse s) { last = r.getHeader("a"); }\n---${bare("last")}`,
  "a statement that was prepared from input":
    'PreparedStatement s = db.getConnection().prepareStatement("SELECT " + x);\ns.executeQuery(); // SINK',
  "one bad implementation": [
    `Picker picker;\n---${bare("picker.pick(x)")}`,
    { ...PICKER, ...file("Echo", "class Echo extends Safe { public String pick(String v) { return v; } }") },
  ],
  "a class of the tree named like the library's": [
    bare("Integer.parseInt(x)"),
    file("Integer", "class Integer { static String parseInt(String v) { return v; } }"),
  ],
  "a second caller in another file": [
    `${count("")}\n---count("1");`,
    file(
      "Other",
      'class Other { void f(HttpServletRequest r) throws Exception { new Shop().count(r.getParameter("t")); } }',
    ),
  ],
});

doubts("sql", {
  "a public method": `${count("public")}\n---count("1");`,
  "a method reference": `${count("private")}\n---count("1"); List.of(x).forEach(this::count);`,
  reflection: `${count("private")}\n---count("1"); getClass().getDeclaredMethod(x, String.class).invoke(this, x);`,
  "a caller in Kotlin": [
    `${count("")}\n---count("1");`,
    { "shop/Other.kt": "package shop\nfun f(v: String) = Shop().count(v)" },
  ],
  "a lambda that implements the interface": [
    `Picker picker; void set() { picker = (v) -> v; }\n---${bare("picker.pick(x)")}`,
    PICKER,
  ],
  "an injected field": `@Value("\${a}") private String a = "1";\n---${bare("a")}`,
  "a public field": `public static String a = "1";\n---${bare("a")}`,
  "a system property": bare('System.getProperty("table")'),
  "code hidden by a Unicode escape": `String v = "1"; // \\u000a v = x;${bare("v")}`,
  "characters that were overwritten": `char[] c = "1".toCharArray(); x.getChars(0, 1, c, 0);${bare("new String(c)")}`,
});

proves("xss", "sanitizer", { text: 'out.println("<p>" + Encode.forHtml(x) + "</p>"); // SINK' });
finds("xss", {
  "a script that an earlier write opened": 'out.print("<script>");\nout.print(Encode.forHtml(x)); // SINK',
});
doubts("xss", {
  "a copy made of character codes":
    "for (int i = 0; i < x.length(); i++) { int c = x.charAt(i);\nout.write(c); // SINK\n}",
});

proves("path", "envelope", {
  "a canonical path":
    'File f = new File("/srv", x); if (!f.getCanonicalPath().startsWith("/srv" + File.separator)) return;\nnew FileInputStream(f); // SINK',
  "the line that makes the path":
    'Path base = Paths.get("/srv");\nPath p = base.resolve(x).normalize(); // SINK\nif (!p.startsWith(base)) return;\nFiles.readAllBytes(p);',
});
finds("path", {
  "a path that is not normalised":
    'Path p = Paths.get("/srv").resolve(x); if (!p.startsWith("/srv")) return;\nFiles.readAllBytes(p); // SINK',
  "a file that is only made": 'File f = new File("/srv", x); // SINK\nf.delete();',
});

proves("command", "envelope", {
  "an argument":
    'if (!x.matches("[a-z]+")) return; ProcessBuilder b = new ProcessBuilder("ls", x);\nb.start(); // SINK',
});
finds("command", { "the environment": 'Runtime.getRuntime().exec("ls", new String[] {x}); // SINK' });
doubts("command", {
  "a list that grows after it was handed over":
    'List<String> a = new ArrayList<>(); a.add("sh");\nProcessBuilder b = new ProcessBuilder(a); // SINK\na.add(x); b.start();',
});
finds("ssrf", { "a URL": "new java.net.URL(x).openStream(); // SINK" });
finds("redirect", { sendRedirect: "response.sendRedirect(x); // SINK" });
finds("deserialization", {
  "the body": "ObjectInputStream in = new ObjectInputStream(request.getInputStream());\nin.readObject(); // SINK",
});

const spring = casesOf((members) => ({
  "Api.java": `import org.springframework.jdbc.core.JdbcTemplate;
@RestController class Api { private final JdbcTemplate jdbc; private Users users; ${members} }
class Users { JdbcTemplate jdbc; void find(String name) { jdbc.queryForList("SELECT " + name); } }`,
}));

spring.proves("sql", "envelope", {
  "a long in Spring": '@GetMapping("/a") void a(@PathVariable long id) {\njdbc.update("DELETE " + id); // SINK\n}',
});
spring.finds("sql", {
  "a service behind a Spring controller":
    '@PostMapping("/a") void a(@RequestBody Form form) {\nusers.find(form.getName()); // SINK\n}',
});
spring.finds("xss", { "a Spring body": '@GetMapping("/a") String a(String name) {\nreturn "<p>" + name; // SINK\n}' });

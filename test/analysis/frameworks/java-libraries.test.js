import { describe, expect, test } from "vitest";
import { analyse } from "../cases.js";
import { java } from "../languages.js";
import { casesIn } from "./files.js";

const either = { harmless: '"a"', hostile: "x" };
const address = { harmless: '"https://a.example"', hostile: "x" };
const sinks = (cases) => Object.fromEntries(Object.entries(cases).map(([name, code]) => [name, `${code}; // SINK`]));

describe("servlets and the JDK", () => {
  const { proves, finds, doubts, carries } = java;
  const run = (value) => `db.executeQuery("SELECT " + ${value})`;
  const line = (stream) => run(`new BufferedReader(new InputStreamReader(${stream}, "UTF-8")).readLine()`);
  finds(
    "sql",
    sinks({
      "a socket that was accepted": line("new java.net.ServerSocket(1).accept().getInputStream()"),
      "a connection": `java.net.URLConnection c = new java.net.URL("http://a.example").openConnection();\n${line("c.getInputStream()")}`,
      "a token of the query": `StringTokenizer t = new StringTokenizer(request.getQueryString(), "&");\n${run("t.nextToken().substring(3)")}`,
      "a cookie": run("request.getCookies()[0].getValue()"),
      "a mapped body": `com.fasterxml.jackson.databind.ObjectMapper mapper;\n---${run('mapper.readTree(request.getReader()).get("a").asText()')}`,
    }),
  );
  doubts(
    "sql",
    sinks({
      "the environment": run('System.getenv("A")'),
      "a property": run('System.getProperty("a")'),
      "a file": line('new FileInputStream("a")'),
      "the console": line("System.in"),
      "a result set": `ResultSet rows = db.executeQuery("SELECT 1");\n${run("rows.getString(1)")}`,
    }),
  );
  carries(
    "sql",
    either,
    sinks({
      JPA: 'javax.persistence.EntityManager em;\n---em.createQuery("DELETE FROM A WHERE b = :b AND c = " + VALUE).setParameter("b", x).executeUpdate()',
      JdbcTemplate: 'getJdbcTemplate().update("DELETE FROM a WHERE b = ? AND c = " + VALUE, x)',
    }),
  );
  carries("nosql", either, sinks({ $where: 'new org.bson.Document("$where", "this.a == " + VALUE)' }));
  carries(
    "code",
    either,
    sinks({
      "a script engine": 'new javax.script.ScriptEngineManager().getEngineByName("js").eval(VALUE)',
      JNDI: "new javax.naming.InitialContext().lookup(VALUE)",
    }),
  );
  carries(
    "path",
    either,
    sinks({
      "an upload": 'Files.copy(request.getInputStream(), Paths.get("uploads", VALUE))',
      "a writer": 'new PrintWriter("logs/" + VALUE)',
      "a sibling": 'Files.delete(Path.of("a/b").resolveSibling(VALUE))',
    }),
  );
  doubts(
    "path",
    sinks({
      "an encoding that a URI undoes":
        'new FileReader(new File(new java.net.URI("file:///a/" + java.net.URLEncoder.encode(x, "UTF-8"))))',
    }),
  );
  carries(
    "ssrf",
    address,
    sinks({
      HttpClient: "java.net.http.HttpRequest.newBuilder().uri(java.net.URI.create(VALUE))",
      "a host in a template":
        'org.springframework.web.client.RestTemplate rest;\n---rest.getForObject("{base}/a", null, VALUE)',
    }),
  );
  proves(
    "ssrf",
    "closed_set",
    sinks({
      "a path in a template":
        'org.springframework.web.client.RestTemplate rest;\n---rest.getForObject("https://a.example/{id}", String.class, x)',
    }),
  );
  carries(
    "xss",
    either,
    sinks({
      "a wrapped stream": "new PrintWriter(new OutputStreamWriter(response.getOutputStream())).println(VALUE)",
      sendError: "response.sendError(404, VALUE)",
    }),
  );
  carries(
    "redirect",
    address,
    sinks({
      "a header": 'response.setHeader("Location", VALUE)',
      encodeRedirectURL: "response.sendRedirect(response.encodeRedirectURL(VALUE))",
    }),
  );
  finds(
    "deserialization",
    sinks({
      "decoded bytes": "new ObjectInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(x))).readObject()",
    }),
  );
});

describe("Spring and JAX-RS", () => {
  const HEADER = `import java.net.URI; import java.sql.Statement; import jakarta.ws.rs.core.Response;
import org.springframework.http.ResponseEntity; import org.springframework.web.servlet.ModelAndView;
class Search { private String term; public String getTerm() { return term; } }`;
  const { finds, carries } = casesIn("Items.java", HEADER);
  const route = (annotation, signature, body) =>
    `@Controller class Items {\nStatement db;\n${annotation} public ${signature} {\n${body}; // SINK\n}\n}`;
  const get = (signature, body) => route('@GetMapping("/a")', signature, body);
  finds("sql", {
    "a command object": get("void find(Search search)", 'db.execute("SELECT " + search.getTerm())'),
    "a query parameter of JAX-RS": route("@GET", 'void find(@QueryParam("x") String x)', 'db.execute("SELECT " + x)'),
  });
  carries("redirect", address, {
    "a view": get("String go(String x)", 'return "redirect:" + VALUE'),
    ModelAndView: get("ModelAndView go(String x)", 'return new ModelAndView("redirect:" + VALUE)'),
    seeOther: route("@GET", "Response go(String x)", "return Response.seeOther(URI.create(VALUE)).build()"),
  });
  carries("xss", either, {
    ResponseEntity: get("ResponseEntity<String> page(String x)", 'return ResponseEntity.ok("<p>" + VALUE + "</p>")'),
  });
  test("does not trace what is declared to be JSON", async () => {
    const { analysis } = await analyse({
      "Items.java": `@RestController class Items {
  @GetMapping(value = "/a", produces = MediaType.APPLICATION_JSON_VALUE) String a(String x) { return x; }
  @GetMapping(value = "/b.json", produces = "text/html") String b(String x) { return x; }
}`,
    });
    expect(analysis.trace().map(({ sink }) => sink.start_line)).toEqual([3]);
  });
});

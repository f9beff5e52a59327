import { expect, test } from "vitest";
import { analyse } from "../cases.js";
import { javascript } from "../languages.js";

const { proves, finds, doubts, carries } = javascript;
const either = { harmless: '"a"', hostile: "x" };
const sinks = (cases) => Object.fromEntries(Object.entries(cases).map(([name, code]) => [name, `${code}; // SINK`]));

carries(
  "sql",
  either,
  sinks({
    "pg's options": 'await new (require("pg").Pool)().query({ text: "SELECT " + VALUE, values: [x] })',
    "a promisified query":
      'const query = require("util").promisify(db.query).bind(db);\nawait query("SELECT " + VALUE)',
    "a connection from elsewhere": 'require("./store").open().get("SELECT a FROM t WHERE b = " + VALUE, [x])',
    knex: 'const users = require("knex")({})("users");\nusers.whereRaw("a = " + VALUE)',
    Prisma: 'await prisma.$queryRawUnsafe("SELECT " + VALUE, x)',
    TypeORM: 'await users.createQueryBuilder("u").where("u.a = :a AND u.b = " + VALUE, { a: x })',
    "pg-promise's raw values": 'require("pg-promise")()("a").any("SELECT $1:raw", [VALUE])',
  }),
);
finds("sql", sinks({ "what a form holds": 'db.query("SELECT " + (await req.formData()).get("a"))' }));

finds(
  "nosql",
  sinks({
    mongoose: "await User.findOne({ name: req.body.name })",
    "$where after mongo-sanitize": 'await User.find({ $where: `this.a == "${require("mongo-sanitize")(x)}"` })',
  }),
);
doubts("nosql", sinks({ "an update": 'await User.updateOne({ name: "a" }, req.body)' }));
proves(
  "nosql",
  "sanitizer",
  sinks({ "mongo-sanitize": 'await User.findOne({ name: require("mongo-sanitize")(req.body.name) })' }),
);

test("does not trace the bound values of mappers for SQL", async () => {
  const { analysis } = await analyse({
    "app.js": `app.post("/a", async (req) => {
  await User.findOne({ where: { name: req.body.name } });
  await knex("users").where("name", req.body.name).where({ id: req.body.id }).orderBy(req.query.sort);
});`,
  });
  expect(analysis.trace()).toEqual([]);
});

carries(
  "command",
  either,
  sinks({
    "a promisified exec": 'await require("util").promisify(cp.exec)("ls " + VALUE)',
    "fork's options": 'cp.fork("a.js", [], { execArgv: [VALUE] })',
  }),
);
carries(
  "code",
  either,
  sinks({ vm: 'require("vm").runInNewContext(VALUE, {})', ejs: 'require("ejs").render(VALUE, { x })' }),
);
doubts("code", sinks({ "options in ejs's data": 'require("ejs").render("<p>", req.query)' }));

carries(
  "ldap",
  either,
  sinks({
    ldapjs:
      'require("ldapjs").createClient({}).search("ou=a", { filter: "(uid=" + VALUE + ")", scope: "sub" }, () => {})',
    "a client from elsewhere": 'require("./directory").search("ou=a", { filter: "(uid=" + VALUE + ")" })',
  }),
);
carries(
  "xpath",
  either,
  sinks({
    xpath: 'require("xpath").select("//a[@b=\'" + VALUE + "\']", doc)',
    namespaces: 'const select = require("xpath").useNamespaces({ a: "b" });\nselect("//a:" + VALUE, doc)',
  }),
);
carries(
  "path",
  either,
  sinks({ "fs/promises": 'await require("node:fs/promises").readFile(path.join(__dirname, VALUE))' }),
);

carries(
  "ssrf",
  { harmless: '"https://a.example"', hostile: "x" },
  sinks({
    fetch: "await fetch(VALUE, { method: 'POST', body: x })",
    "axios's base": 'await require("axios").get("/a", { baseURL: VALUE, params: { x } })',
    "axios's base after the data": 'await require("axios").post("/a", req.body, { baseURL: VALUE })',
    "a client's base":
      'const client = require("axios").create({ baseURL: VALUE, headers: { a: x } });\nawait client.get("/a")',
    "options that replace the host": 'require("http").get("http://a.example/", { hostname: VALUE }, () => {})',
    "a method before the address": 'require("needle")("get", VALUE)',
  }),
);
doubts(
  "ssrf",
  sinks({ "a URL that is changed": 'const u = new URL("https://a.example/");\nu.hostname = x;\nawait fetch(u)' }),
);

finds("xss", sinks({ "a second argument of write": 'document.write("<p>", x)' }));

finds(
  "deserialization",
  sinks({
    "node-serialize": 'require("node-serialize").unserialize(Buffer.from(req.cookies.a, "base64").toString())',
    "js-yaml": 'require("js-yaml").load(x)',
    "a full schema for safeLoad": 'require("js-yaml").safeLoad(x, { schema: req.body.schema })',
  }),
);
proves(
  "deserialization",
  "sanitizer",
  sinks({
    "a schema of plain data": 'const yaml = require("js-yaml");\nyaml.load(x, { schema: yaml.JSON_SCHEMA })',
  }),
);

import { describe, expect, test } from "vitest";
import { analyse } from "../cases.js";
import { javascript } from "../languages.js";
import { casesIn } from "./files.js";

const run = (value) => `db.query("SELECT " + ${value}); // SINK`;

describe("Express", () => {
  const { proves, finds, doubts } = javascript;
  finds("sql", {
    "a chained route": `app.route("/b").get((q) => {}).post([check], (q) => {\n${run("q.body.a")}\n});\n---`,
    "a controller's bound method": `class Items { show(q) {\n${run("q.params.id")}\n} }\nconst items = new Items();\napp.get("/b/:id", items.show.bind(items));\n---`,
    "a destructured request": `app.get("/b", ({ query: { a } }) => {\n${run("a")}\n});\n---`,
  });
  finds("xss", {
    "a status before the body": "res.send(404, x); // SINK",
    "an end that follows a write": 'res.write("<script>");\nres.end(escapeHtml(x)); // SINK',
    "HTML after JSON": 'res.type("json");\nres.set("Content-Type", "text/html");\nres.send(x); // SINK',
  });
  proves("xss", "sanitizer", { json: "res.status(200).json({ x }); // SINK" });
  test("does not trace what is sent as plain text", async () => {
    const { analysis } = await analyse({
      "app.js": `app.get("/a", (req, res) => { res.type("text/plain").send(req.query.a); });
app.get("/b", (req, res) => { res.writeHead(200, { "Content-Type": "application/json" }); res.end(req.url); });`,
    });
    expect(analysis.trace()).toEqual([]);
  });
  finds("redirect", {
    "a header": 'res.setHeader("location", x); // SINK',
    writeHead: "res.writeHead(302, { Location: x }); // SINK",
  });
  finds("path", {
    "a root from the request": 'res.sendFile("a", { root: x }); // SINK',
    "a root on one path": 'res.sendFile(x, x.length ? { root: "public" } : {}); // SINK',
    "a view": "res.render(x); // SINK",
    "an upload": "req.files.a.mv(`uploads/${req.files.a.name}`); // SINK",
  });
  doubts("path", { "a layout from the request": 'res.render("a", req.query); // SINK' });
  proves("path", "sanitizer", { root: 'res.sendFile(x, { root: path.join(__dirname, "public") }); // SINK' });
});

describe("other servers", () => {
  const { finds } = casesIn(
    "server.mjs",
    'import http from "node:http";\nimport { app, db, router } from "./app.mjs";',
  );
  finds("sql", {
    "Node's body": `http.createServer((q) => {\nlet body = "";\nq.on("data", (chunk) => { body += chunk; });\nq.on("end", () => {\n${run("JSON.parse(body).a")}\n});\n});`,
    "Node's address": `http.createServer((q) => {\n${run('new URL(q.url, "http://a").searchParams.get("a")')}\n});`,
    "Fastify's options": `app.route({ method: "GET", url: "/a", handler: async (q) => {\n${run("q.query.a")}\n} });`,
    Koa: `router.post("/a", (ctx) => {\n${run("ctx.request.body.a")}\n});`,
    Hono: `app.get("/a", (c) => {\n${run('c.req.query("a")')}\n});`,
    Lambda: `export const handler = async (event) => {\n${run("event.pathParameters.a")}\n};`,
  });
  finds("xss", {
    Koa: 'router.get("/a", (ctx) => {\nctx.body = `<p>${ctx.query.a}`; // SINK\n});',
    Hono: 'app.get("/a", (c) =>\nc.html(`<p>${c.req.param("a")}`)); // SINK',
    Fastify: 'app.get("/a", (request, reply) => {\nreply.type("text/html").send(request.query.a); // SINK\n});',
  });
});

describe("Nest", () => {
  const { proves, finds } = casesIn("items.controller.ts");
  const route = (parameter, body) =>
    `@Controller("items")\nexport class Items {\n@Get(":a")\nfind(${parameter}) {\n${body}\n}\n}`;
  finds("sql", {
    "a hint without a pipe": route('@Param("a") a: number', run("a")),
    "a body named request": route("@Body() request: Search", run("request.term")),
  });
  proves("sql", "envelope", { ParseIntPipe: route('@Param("a", ParseIntPipe) a: number', run("a")) });
  finds("xss", { "a returned page": route('@Query("a") a: string', "return `<p>${a}</p>`; // SINK") });
});

describe("Next.js", () => {
  const api = casesIn("app/api/items/route.ts", 'import { NextResponse } from "next/server";');
  const get = (body) => `export async function GET(r, { params }) {\n${body}\n}`;
  api.finds("sql", { params: get(run("(await params).id")), nextUrl: get(run('r.nextUrl.searchParams.get("a")')) });
  api.finds("xss", {
    "a response of HTML": get(
      'return new Response(await r.text(), { headers: { "content-type": "text/html" } }); // SINK',
    ),
  });
  api.finds("redirect", { "a URL on a base": get("return NextResponse.redirect(new URL(params.to, r.url)); // SINK") });
  test("does not trace a redirect to the site's own page", async () => {
    const { analysis } = await analyse({
      "app/a/route.ts": `import { NextResponse } from "next/server";\n${get('return NextResponse.redirect(new URL("/login", r.url));')}`,
    });
    expect(analysis.trace()).toEqual([]);
  });

  const page = casesIn("app/items/page.tsx");
  page.finds("xss", {
    dangerouslySetInnerHTML:
      "export default ({ searchParams }) =>\n<p dangerouslySetInnerHTML={{ __html: searchParams.a }} />; // SINK",
    srcDoc: "export default ({ searchParams }) =>\n<iframe srcDoc={searchParams.a} />; // SINK",
  });
  page.finds("sql", {
    "a module of actions": `"use server";\nexport async function save(form: FormData) {\n${run('form.get("a")')}\n}`,
    "an action in a page": `function Page() {\nasync function save(id: number) {\n"use server";\n${run("id")}\n}\nreturn <form action={save} />;\n}`,
  });
});

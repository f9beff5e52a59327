// Which chains the tracer reports, and where they start.
import { expect, test } from "vitest";
import { analyse } from "./cases.js";

async function chainsIn(files) {
  return (await analyse(files)).analysis.trace().map(({ weakness, source, sink, local }) => ({
    weakness,
    lines: [source.start_line, sink.start_line],
    local,
  }));
}

test("local data is traced where it is spliced into a command, and not where it is the command, host or page", async () => {
  const chains = await chainsIn({
    "a.js": `const { exec } = require("child_process");
exec("git checkout " + process.env.BRANCH);
exec(process.env.EDITOR);
fetch("https://" + process.env.HOST);
require("express")().get("/", (req, res) => res.send(require("fs").readFileSync("index.html")));`,
  });
  expect(chains).toEqual([{ weakness: "command", lines: [2, 2], local: true }]);
});

test("a row of the database is local data", async () => {
  const chains = await chainsIn({
    "A.java": `import java.sql.*;
class A { void run(Statement db, ResultSet row) throws Exception {
  db.execute("DELETE FROM t WHERE a = '" + row.getString(1) + "'");
} }`,
  });
  expect(chains).toEqual([{ weakness: "sql", lines: [3, 3], local: true }]);
});

test("where both reach a sink the chain is the request's, and it starts at the line that the sink reads", async () => {
  const chains = await chainsIn({
    "a.js": `require("express")().post("/", (req, res) => {
  res.status(req.body.a ? 200 : 400);
  require("child_process").exec("ls " + process.env.OPTIONS + req.body.b);
});`,
  });
  expect(chains).toEqual([{ weakness: "command", lines: [3, 3], local: undefined }]);
});

const FLASK = "import os\nfrom flask import Flask, make_response, render_template, request\napp = Flask(__name__)\n";
const route = (body) => `@app.route("/")\ndef view():\n    ${body}\n`;
const TASKS = `${FLASK}class Task: pass
class Greet(Task):
    def remember(self, name): self.name = name
    def run(self): os.system("echo " + self.name)
class Clean(Task):
    def run(self): os.system("rm " + self.name)
`;

test("sibling classes do not share a field that their base class never mentions", async () => {
  const chains = await chainsIn({ "a.py": TASKS + route('Greet().remember(request.args["n"])') });
  expect(chains.map(({ lines }) => lines[1])).toEqual([7]);
});

test("what is put into one member of a shared object does not taint the others", async () => {
  const settings = `${FLASK}from config import load\nclass Settings: pass\nsettings = Settings()\nload(settings)
def used(): os.system("ls " + settings.recent["name"])
def unused(): os.system("ls " + settings.folder)\n`;
  const chains = await chainsIn({ "a.py": settings + route('settings.recent["name"] = request.args["n"]') });
  expect(chains.map(({ lines }) => lines[1])).toEqual([8]);
});

test("a template's result is not its data, also when that is spread", async () => {
  const view = route('return make_response(render_template("a.html", **request.args))');
  expect(await chainsIn({ "a.py": FLASK + view })).toEqual([]);
});

test("a string is not traced into the overload that takes a class", async () => {
  const chains = await chainsIn({
    "A.java": `import javax.servlet.http.*;
class A extends HttpServlet { static class Job { String command; }
  void run(Job job) throws Exception { Runtime.getRuntime().exec("ls " + job); }
  void run(String name) throws Exception { Runtime.getRuntime().exec("ls " + name); }
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws Exception {
    run(request.getParameter("a"));
} }`,
  });
  expect(chains.map(({ lines }) => lines[1])).toEqual([4]);
});

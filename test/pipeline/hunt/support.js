import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hunt } from "../../../src/pipeline/hunt/hunt.js";
import { readEntries } from "../../support/engagement.js";
import { scratch } from "../../support/scratch.js";

export const ROLE_CHECK = 'return user.role.includes("admin");';

/** A path traversal that the tracer finds, and a flaw in logic that only a reader does. */
export const SHOP = {
  "server.js": `const fs = require("node:fs");
const http = require("node:http");
http.createServer((req, res) => {
  res.end(fs.readFileSync("/srv/pages" + req.url));
});
`,
  "access.js": `function isAdmin(user) {
  ${ROLE_CHECK}
}
module.exports = { isAdmin };
`,
  "check.js": 'console.log(require("./access.js").isAdmin({ role: process.argv[2] }));\n',
};

export const ROLE_FINDING = {
  title: "Any role whose name holds admin is an administrator",
  severity: "high",
  cwes: ["CWE-863"],
  location: { path: "access.js", start_line: 2 },
  citations: [{ type: "code", path: "access.js", start_line: 2, quote: ROLE_CHECK }],
};

/** Keeps the findings the same whether or not ESLint is installed. */
const WITHOUT_ESLINT = "scanners: [{ name: eslint, command: [eslint], files: [nothing] }]\n";

/** A tree named "shop" and an empty workspace. No setting of the environment reaches its hunts. */
export function huntingGround(files = SHOP, threatModelText = WITHOUT_ESLINT) {
  const inShop = Object.entries(files).map(([path, contents]) => [`shop/${path}`, contents]);
  const root = scratch({ ...Object.fromEntries(inShop), "threat-model.yaml": threatModelText });
  const [source, workspace, threatModel] = ["shop", "workspace", "threat-model.yaml"].map((name) => join(root, name));
  const journal = join(workspace, "journal/shop");
  return {
    source,
    workspace,
    threatModel,
    journal,
    hunt: (options = {}) =>
      hunt({ source, workspace, threatModel, ...options, models: { env: {}, ...options.models } }),
    entries: () => readEntries(journal),
    handoff: (file) => readFileSync(join(workspace, "handoff/shop", file), "utf8"),
    seed() {
      const { payload } = JSON.parse(this.handoff("engagement-seed.json"));
      return JSON.parse(Buffer.from(payload, "base64")).predicate;
    },
  };
}

export function everythingIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => readFileSync(join(file.parentPath, file.name), "utf8")).join("\n");
}

export const roleOf = ({ system }) => /^You are the (\w+)/.exec(system)[1];
export const findingOf = ({ task }) => /^The finding is (F-\d+)/.exec(task)?.[1];

/** A script from each role's replies, in order. A role that has run out of them says that it is done. */
export function byRole(roles) {
  return (turn) => {
    const replies = roles[roleOf(turn)]?.(turn, findingOf(turn)) ?? [];
    const reply = replies[turn.step] ?? { text: "Done." };
    return typeof reply === "function" ? reply(JSON.parse(turn.results.at(-1))) : reply;
  };
}

export const call = (name, input) => ({ calls: [[name, input]] });
export const outcomes = ({ stages }) => Object.fromEntries(stages.map(({ stage, outcome }) => [stage, outcome]));

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { initEngagement } from "../../src/gate/init.js";
import { openGate } from "../../src/gate/open.js";
import { Engagement } from "../../src/library.js";
import { scratch, writeFiles } from "./scratch.js";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(REPOSITORY, "dist/cli/bin.js");

export const APP = {
  "src/app.js": [
    'const express = require("express");',
    'const { exec } = require("node:child_process");',
    "const app = express();",
    'app.get("/ping", (req, res) => {',
    '  exec("ping -c 1 " + req.query.host);',
    "  res.end();",
    "});",
    "",
  ].join("\n"),
};

/** A request that stores a finding in `APP`. */
export function aFinding(changes = {}) {
  const location = { path: "src/app.js", start_line: 5 };
  return {
    title: "Command injection in /ping",
    severity: "high",
    cwes: ["CWE-78"],
    location,
    citations: [{ type: "code", ...location, quote: 'exec("ping -c 1 " + req.query.host)' }],
    ...changes,
  };
}

/** A new engagement named "acme" on a tree of `files`, open until the test ends. */
export async function newEngagement(files = APP, { threatModel, now, workspaceFiles = {} } = {}) {
  const root = scratch();
  const source = writeFiles(join(root, "tree"), files);
  const workspace = writeFiles(join(root, "workspace"), workspaceFiles);
  const { key } = await initEngagement({ workspace, name: "acme", source, threatModel });
  const gate = await openGate({ workspace, now });
  onTestFinished(() => gate.close());
  const engagement = new Engagement(gate);
  const journal = join(workspace, "journal/acme");
  return {
    workspace,
    source,
    journal,
    key,
    gate,
    engagement,
    as: (principal) => engagement.as(principal),
    entries: () => readEntries(journal),
    run: (args, options) => findgate([...args, "--workspace", workspace], options),
  };
}

export function readEntries(journal) {
  return jsonLines(readFileSync(join(journal, "audit.jsonl"), "utf8"));
}

export function jsonLines(text) {
  return text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

/** Runs the built command line. `json` is its standard output, parsed. */
export function findgate(args, { env, ...options } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], {
    encoding: "utf8",
    maxBuffer: 1 << 30,
    env: { ...process.env, ...env },
    ...options,
  });
  return {
    status,
    stdout,
    stderr,
    get json() {
      return JSON.parse(stdout);
    },
  };
}

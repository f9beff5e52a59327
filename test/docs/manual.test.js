import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { buildProgram } from "../../src/cli/usage/program.js";
import { BIN, REPOSITORY } from "../support/engagement.js";
import { findProgram, testNeeding } from "../support/needs.js";
import { scratch } from "../support/scratch.js";
import { commandLinesOf, needsOf, scriptOf } from "./snippets.js";

const PAGES = ["README.md", ...readdirSync(join(REPOSITORY, "docs")).map((file) => `docs/${file}`)].filter((path) =>
  path.endsWith(".md"),
);
const program = buildProgram();

/** A folder as the manual supposes it: findgate installed, beside the examples. */
function readersFolder() {
  const tools = scratch({ findgate: `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n` });
  chmodSync(join(tools, "findgate"), 0o755);
  const cwd = scratch();
  cpSync(join(REPOSITORY, "examples"), join(cwd, "examples"), { recursive: true });
  for (const part of ["app", "scans"]) cpSync(join(cwd, "examples", part), join(cwd, part), { recursive: true });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(REPOSITORY, join(cwd, "node_modules/findgate"));
  return { cwd, env: { ...process.env, PATH: `${tools}${delimiter}${process.env.PATH}` } };
}

/** The words of a command line that findgate would not know. */
function unknownWords(words) {
  const commands = [program];
  for (const word of words) {
    const inner = commands.at(-1).commands.find((command) => command.name() === word);
    if (inner) commands.push(inner);
  }
  if (commands.at(-1).commands.length > 0 && !words.includes("--help")) return [words.join(" ")];
  const flags = ["--help", ...commands.flatMap(({ options }) => options.map(({ long }) => long))];
  return words.filter((word) => word.startsWith("--") && !flags.includes(word.split("=")[0]));
}

describe.each(PAGES)("%s", (path) => {
  const page = readFileSync(join(REPOSITORY, path), "utf8");

  test("its links lead somewhere, and its commands and flags exist", () => {
    const links = [...page.replace(/^```[\s\S]*?^```|`[^`\n]*`/gm, "").matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(
      ([, target]) => target,
    );
    expect(links.filter((target) => !existsSync(join(REPOSITORY, dirname(path), target)))).toEqual([]);
    expect(commandLinesOf(page).flatMap(unknownWords)).toEqual([]);
  });

  const script = scriptOf(page);
  if (!script) return;
  const needs = ["bash", ...needsOf(page)];
  testNeeding(needs.every(findProgram), needs.join(", "))("its snippets run, in order", () => {
    // Jobs that a page starts in the background end with it.
    const prologue = "set -eo pipefail; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT; set -x\n";
    const { status, stderr } = spawnSync("bash", ["-c", prologue + script], {
      ...readersFolder(),
      encoding: "utf8",
      timeout: 200_000,
    });
    expect(status, stderr.slice(-3_000)).toBe(0);
  });
});

test("every command's help has an example, and every example is a valid call", () => {
  const all = (command) => [command, ...command.commands.flatMap(all)];
  for (const command of all(program)) {
    let help = "";
    const writeOut = (text) => {
      help += text;
    };
    command.configureOutput({ writeOut }).outputHelp();
    const examples = commandLinesOf(`\`\`\`sh\n${help.split(/^Examples?:\n/m)[1] ?? ""}\`\`\``);
    expect(examples, command.name()).not.toEqual([]);
    expect(examples.flatMap(unknownWords)).toEqual([]);
  }
});

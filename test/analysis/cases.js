import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { Analysis } from "../../src/analysis/analysis.js";
import { WEAKNESSES } from "../../src/analysis/weakness.js";
import { isReason } from "../../src/analysis/witness.js";
import { PinnedTree } from "../../src/source/tree.js";
import { scratch } from "../support/scratch.js";

/** The analysis of a tree of `{ path: text }`, and the place of the line that says SINK. */
export async function analyse(files, model = {}) {
  const entries = Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1));
  const manifest = {
    files: entries.map(([path, text]) => ({ path, sha256: createHash("sha256").update(text).digest("hex") })),
  };
  const tree = new PinnedTree(scratch(files), manifest);
  const defaults = { scope: { include: ["**"], exclude: [] }, sources: [], sinks: [], sanitizers: [] };
  const analysis = await Analysis.load(tree, { ...defaults, ...model, manifest });
  const find = (word) => {
    const [path, text] = entries.find(([, text]) => text.includes(word)) ?? [];
    return path && { path, start_line: text.split("\n").findIndex((line) => line.includes(word)) + 1 };
  };
  return { analysis, tree, find, location: find("SINK") };
}

/**
 * Tests for one language. `wrap` makes the files of a tree from a snippet, whose line that says SINK is the finding.
 * A case is a snippet, or `[snippet, more files]`.
 */
export function casesOf(wrap) {
  const each = (weakness, cases, verb, check) => {
    for (const [name, written] of Object.entries(cases)) {
      test(`${weakness}: ${verb} ${name}`, async () => {
        const [snippet, more] = [written].flat();
        const found = await analyse({ ...wrap(snippet), ...more });
        const outcome = found.analysis.prove({ location: found.location, cwes: [WEAKNESSES[weakness].cwe] });
        const chains = found.analysis.trace().filter((chain) => chain.weakness === weakness);
        check({ ...found, outcome, chains });
      });
    }
  };
  const isRefused = ({ outcome }) => {
    expect(outcome.proof?.witnesses).toBeUndefined();
    expect(outcome.obstacle.code).not.toBe("no-sink");
  };
  const isCleared = ({ outcome, chains }) => {
    expect(outcome.proven, outcome.obstacle?.message).toBe(true);
    expect(chains).toEqual([]);
  };
  const isFound = (result) => {
    isRefused(result);
    expect(result.chains).not.toEqual([]);
  };
  const filled = (cases, value) =>
    JSON.parse(JSON.stringify(cases).replaceAll("VALUE", JSON.stringify(value).slice(1, -1)));
  return {
    /** Harmless, by a witness of this type that resolves, and not traced. */
    proves: (weakness, type, cases) =>
      each(weakness, cases, `${type} clears`, ({ outcome, chains, tree }) => {
        isCleared({ outcome, chains });
        const witness = outcome.proof.witnesses.find((candidate) => candidate.type === type);
        expect(outcome.proof.witnesses.map((candidate) => candidate.type)).toContain(type);
        expect(tree.read(witness.path).locate(witness.quote, witness.start_line, witness.end_line)).toBeDefined();
        expect(isReason(outcome.proof, witness)).toBe(true);
      }),
    /** Exploitable: traced, and not proved. */
    finds: (weakness, cases) => each(weakness, cases, "traces and cannot clear", isFound),
    /** Proved with the harmless value in place of VALUE, and traced with the hostile one. */
    carries: (weakness, { harmless, hostile }, cases) => {
      each(weakness, filled(cases, harmless), "clears a literal through", isCleared);
      each(weakness, filled(cases, hostile), "traces input through", isFound);
    },
    /** Not proved, whether or not it is traced. */
    doubts: (weakness, cases) => each(weakness, cases, "cannot clear", isRefused),
  };
}

import { expect, test } from "vitest";
import { compareCase } from "../../src/sandbox/compare.js";
import { normalize } from "../../src/sandbox/normalize.js";
import { runnerOf, testInSandbox } from "../support/sandbox.js";

async function compare(original, candidate, input) {
  const runner = await runnerOf({ "app.sh": original });
  const changes = new Map([["app.sh", Buffer.from(candidate)]]);
  const base = { name: "case", command: ["sh", "app.sh"], args: [], stdin: "", normalize: [] };
  return compareCase(runner, changes, { ...base, ...input }, async (text) => text);
}

testInSandbox("both sides get the same arguments and input", async () => {
  const comparison = await compare("echo $1; cat", 'printf "%s\\n" "$1"; cat', { args: ["$HOME;"], stdin: "in" });
  expect(comparison).toMatchObject({ result: "match", candidate: { stdout: "$HOME;\nin" } });
});

testInSandbox("a difference in status, either stream or a byte that is not text is a mismatch", async () => {
  expect((await compare("exit 0", "exit 3")).detail).toBe("exit status 0 became 3");
  expect((await compare("echo a; echo b", "echo a; echo c")).detail).toBe('stdout line 2: "b" became "c"');
  expect((await compare("true", "echo warning >&2")).result).toBe("mismatch");
  expect((await compare("printf '\\377'", "printf '\\376'")).result).toBe("mismatch");
});

testInSandbox("a normalisation applies only if declared, and the raw output is kept", async () => {
  expect((await compare("echo took 3ms", "echo took 5ms")).result).toBe("mismatch");
  const comparison = await compare("echo took 3ms", "echo took 5ms", { normalize: ["durations"] });
  expect(comparison).toMatchObject({ result: "match", original: { stdout: "took 3ms\n" } });
});

testInSandbox("a case that cannot run, or that the original answers at random, is no match", async () => {
  expect((await compare("", "", { command: ["not-installed"] })).result).toBe("unusable");
  expect((await compare("", "", { command: ["node", "-e", "require('gone')"] })).result).toBe("unusable");
  expect((await compare("date +%N", "date +%N")).detail).toMatch(/differs from itself/);
});

test.each([
  ["line_ends", "a\r\nb", "a\nb"],
  ["trailing_space", "a \nb\n\n", "a\nb"],
  ["timestamps", "at 2026-01-02T03:04:05.678Z.", "at 2027-11-12 13:14:15+01:00."],
  ["durations", "in 1.5 s, duration_ms: 3.2", "in 20ms, duration_ms: 41"],
  ["uuids", "123e4567-e89b-12d3-a456-426614174000", "00000000-0000-4000-8000-00000000000A"],
  ["addresses", "<A at 0x7f3a2c001d90>", "<A at 0x55d0c0ffee00>"],
  ["line_numbers", 'app.js:3:1 "app.py", line 4', 'app.js:13:9 "app.py", line 8'],
  ["line_order", "a\nb", "b\na"],
])("%s hides its own difference and no other", (name, one, other) => {
  const seen = (stdout) => normalize({ status: 0, stdout, stderr: "" }, [name]).stdout;
  expect(seen(one)).toBe(seen(other));
  expect(seen(`allowed ${one}`)).not.toBe(seen(`refused ${one}`));
});

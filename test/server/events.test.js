import { expect, test } from "vitest";
import { aFinding } from "../support/engagement.js";
import { writeFiles } from "../support/scratch.js";
import { newServer } from "../support/server.js";

/** `until(text)` reads on until the stream has shown that text or has ended, and gives all that it has shown. */
async function listen(url, { token }, headers = {}) {
  const response = await fetch(url, { headers: { authorization: `Bearer ${token}`, ...headers } });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let shown = "";
  return async (text) => {
    while (!shown.includes(text)) {
      const { done, value } = await reader.read();
      if (done) break;
      shown += value;
    }
    return shown;
  };
}

const idsIn = (text) => [...text.matchAll(/^id: (\d+)$/gm)].map(([, id]) => Number(id));

test("the stream starts at a seq, goes on with what other processes write, and resumes after an id", async () => {
  const { url, caller, run, entries } = await newServer();
  const reader = await caller("verifier");
  const until = await listen(`${url}/v1/events?from=1`, reader);
  expect(idsIn(await until('"size":3'))).toEqual([1, 2]);

  run(["submit", "--as", "pattern_scout"], { input: JSON.stringify({ action: "store_finding", ...aFinding() }) });
  expect(await until('"size":4')).toContain(`id: 3\nevent: entry\ndata: ${JSON.stringify(entries()[3])}\n\n`);

  const resumed = await listen(`${url}/v1/events?from=0`, reader, { "last-event-id": "2" });
  expect(idsIn(await resumed('"size":5'))).toEqual([3, 4]);
});

test("the stream ends with its token, before it shows anything later", async () => {
  const { url, caller, as } = await newServer();
  const until = await listen(`${url}/v1/events`, await caller("verifier"));
  await until("event: checkpoint");
  await Promise.all([as("operator").revokeToken({ id: "token-1" }), as("pattern_scout").storeFinding(aFinding())]);
  const shown = await until("never");
  expect(idsIn(shown)).toEqual([0, 1, 2]);
  expect(shown).toContain("was revoked");
});

test("a policy that forbids reading the journal closes the stream and the receipts too", async () => {
  const policy = '@id("no-journal") forbid (principal, action == Action::"read_journal", resource);';
  const { url, caller, workspace, run } = await newServer();
  const reader = await caller("verifier");
  const until = await listen(`${url}/v1/events`, reader);
  await until("event: checkpoint");

  writeFiles(workspace, { "policies/own.cedar": policy });
  expect(run(["policy", "apply"]).status).toBe(0);
  expect(idsIn(await until("never"))).toEqual([0, 1, 2]);
  for (const path of ["/v1/events", "/v1/receipts/0"]) {
    expect(await reader(path)).toMatchObject({ status: 403, text: expect.stringContaining("no-journal") });
  }
});

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { connect } from "../../src/client/index.js";
import { initEngagement, openEngagement } from "../../src/index.js";
import { APP, aFinding, findgate, readEntries } from "../support/engagement.js";
import { sharedCluster, testWithPostgres } from "../support/postgres-suite.js";
import { scratch } from "../support/scratch.js";
import { spawnServer } from "../support/server.js";

const cluster = sharedCluster();
const CLIENTS = 32;
const PER_PHASE = 300;

testWithPostgres("knowledge is recalled from another engagement in the database", async () => {
  const place = { workspace: scratch(), source: scratch(APP), store: await (await cluster()).newDatabase() };
  const open = async (name) => {
    await initEngagement({ ...place, name });
    const engagement = await openEngagement({ ...place, name });
    onTestFinished(() => engagement.close());
    return engagement;
  };
  const [earlier, later] = [await open("earlier"), await open("later")];
  await earlier.as("pattern_scout").storeFinding(aFinding());
  const triple = { subject: "ping", predicate: "reaches", object: "a shell", confidence: 1, findings: ["F-1"] };
  await earlier.as("reflector").writeKnowledgeTriple(triple);
  expect((await later.as("verifier").recallKnowledge()).result).toMatchObject({ triples: [triple], gaps: [] });
});

testWithPostgres("two servers keep one chain while one is killed and the database restarts", async () => {
  const [workspace, source] = [scratch(), scratch(APP)];
  const env = { FINDGATE_STORE: await (await cluster()).newDatabase() };
  const run = (...args) => findgate([...args, "--json", "--workspace", workspace], { env });
  run("init", "acme", "--source", source);
  const { token } = run("token", "issue", "pattern_scout").json;
  const servers = await Promise.all([1, 2].map(() => spawnServer(workspace, [], env)));
  const urls = servers.map(({ url }) => url);

  const acknowledged = new Map();
  let done = false;
  const clients = Promise.all(
    Array.from({ length: CLIENTS }, async (_, client) => {
      const remote = await connect({ url: client % 2 ? urls : urls.toReversed(), token, retryFor: 200_000 });
      for (let count = 0; !done; count += 1) {
        const title = `Client ${client}, request ${count}`;
        acknowledged.set(title, await remote.as().storeFinding(aFinding({ title })));
      }
    }),
  );
  const progress = async () => {
    const goal = acknowledged.size + PER_PHASE;
    while (acknowledged.size < goal) await Promise.race([clients, sleep(5)]);
  };

  await progress();
  servers[0].child.kill("SIGKILL");
  await progress();
  await (await cluster()).restart("immediate");
  await progress();
  done = true;
  await clients;

  expect(run("verify", "--replay").json).toMatchObject({ ok: true, entries: acknowledged.size + 2 });
  const copy = join(scratch(), "copy");
  expect(run("export", "--out", copy).status).toBe(0);
  const stored = readEntries(join(copy, "journal/acme")).filter(({ action }) => action === "store_finding");
  expect(stored).toHaveLength(acknowledged.size);
  for (const { seq, resource, input } of stored) {
    expect(acknowledged.get(input.title)).toMatchObject({ decision: "allow", seq, resource });
  }
});

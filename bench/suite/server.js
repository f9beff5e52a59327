// Durable decisions over HTTP with 64 connections, beside a bare Hono echo route. The load runs on the same machine.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Cluster, POSTGRES_BIN } from "../../test/support/postgres.js";
import { load } from "../http-load.js";
import { BIN, findingAt, measureNode, row, scratch, whole, writeTree } from "../support.js";

const FILES = 5_000;
const CONNECTIONS = 64;
const WARM_UP_SECONDS = 3;
const SECONDS = 10;

const root = scratch();
const source = writeTree(join(root, "tree"), FILES);

/** Starts a server, warms it up and measures it. `sent` counts the warm-up too. */
async function measure(args, headers, isGood) {
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  try {
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
    const url = `${JSON.parse(line).url}/v1/actions/store_finding`;
    let sent = 0;
    const nextBody = () => JSON.stringify(findingAt(sent++, FILES));
    const run = async (seconds) => {
      const start = performance.now();
      const isDone = () => performance.now() - start > seconds * 1000;
      const latencies = await load({ url, headers, connections: CONNECTIONS, nextBody, isGood, isDone });
      const rate = latencies.length / ((performance.now() - start) / 1000);
      return { rate, p50: latencies[latencies.length >> 1], p99: latencies[Math.floor(latencies.length * 0.99)] };
    };
    await run(WARM_UP_SECONDS);
    return { ...(await run(SECONDS)), sent };
  } finally {
    child.kill();
    await exited;
  }
}

async function measureGate(name, storeArgs) {
  const common = ["--json", "--workspace", join(root, name), ...storeArgs];
  const findgate = (...args) => JSON.parse(measureNode([BIN, ...args, ...common]).stdout);
  findgate("init", name, "--source", source);
  const { token } = findgate("token", "issue", "pattern_scout");

  const serve = [BIN, "serve", "--port", "0", "--rate", "1000000", ...common];
  const measured = await measure(serve, { Authorization: `Bearer ${token}` }, (body) => body.includes('"allow"'));
  const { entries } = findgate("verify");
  if (entries !== measured.sent + 2) throw new Error(`${measured.sent} requests left ${entries} entries.`);
  return measured;
}

const describe = ({ rate, p50, p99 }) => `${whole(rate)} a second, p50 ${p50.toFixed(1)} ms, p99 ${p99.toFixed(1)} ms`;

function report(store, gate, echo, reach) {
  row({
    work: `store_finding over HTTP, ${CONNECTIONS} connections, ${store}`,
    figure: describe(gate),
    baseline: `a bare Hono echo route: ${describe(echo)}`,
    result: `${(gate.rate / echo.rate).toFixed(2)} times its rate`,
    reach: `${whole(reach)} a second at p99 under 100 ms`,
    holds: gate.rate >= reach && gate.p99 < 100,
  });
}

const echoServer = fileURLToPath(new URL("../echo-server.js", import.meta.url));
const echo = await measure([echoServer], {}, (body) => body.includes('"title"'));
report("file store", await measureGate("files", []), echo, 2_000);

if (POSTGRES_BIN) {
  const cluster = await Cluster.create();
  try {
    report("PostgreSQL", await measureGate("postgres", ["--store", await cluster.newDatabase()]), echo, 1_000);
  } finally {
    await cluster.destroy();
  }
} else {
  console.log("PostgreSQL is skipped: its server programs are not installed.");
}

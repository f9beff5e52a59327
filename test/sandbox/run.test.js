import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, closeSync, cpSync, openSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MIB } from "../../src/files.js";
import { installationOf } from "../../src/sandbox/interpreters.js";
import { runSandboxed, sandboxProblem } from "../../src/sandbox/run.js";
import { findProgram, testNeeding } from "../support/needs.js";
import { hasSandbox, testInSandbox, viewOf } from "../support/sandbox.js";
import { scratch } from "../support/scratch.js";

const DIST = join(import.meta.dirname, "../../dist");
const NOBODY = 65534;

const shell = (script, job) => ({ command: ["sh", "-c", script], hidden: [], ...job });
const node = (script, job) => ({
  command: [process.execPath, "-e", script],
  mounts: installationOf(process.execPath),
  hidden: [],
  ...job,
});

async function run(job) {
  const result = await runSandboxed(job);
  return { ...result, stdout: result.stdout.toString(), stderr: result.stderr.toString() };
}

/** A folder that the sandbox's user could read, so that only the sandbox keeps it from doing so. */
function openScratch(files) {
  const root = scratch(files);
  chmodSync(root, 0o755);
  return root;
}

/** Node's arguments for running a job from another process. */
function driver(job, dist = DIST) {
  const script = `const { runSandboxed } = await import(${JSON.stringify(join(dist, "sandbox/run.js"))});
    const result = await runSandboxed(${JSON.stringify(job)});
    console.log(JSON.stringify({ ...result, stdout: String(result.stdout), stderr: String(result.stderr) }));`;
  return ["--input-type=module", "-e", script];
}

function processesNaming(marker) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(marker);
    } catch {
      return false;
    }
  });
}

function stubEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

describe("isolation", () => {
  testInSandbox("a server on the host's loopback is out of reach, while the sandbox's own works", async () => {
    let connections = 0;
    const server = createServer((socket) => socket.end(String(++connections))).listen(0, "127.0.0.1");
    onTestFinished(() => server.close());
    await once(server, "listening");
    const { port } = server.address();
    const connect = `require("node:net").connect(${port}, "127.0.0.1")
      .on("data", (data) => console.log(String(data))).on("error", (error) => console.log(error.code))`;
    expect((await promisify(execFile)(process.execPath, ["-e", connect])).stdout).toBe("1\n");
    expect((await run(node(connect))).stdout).toBe("ECONNREFUSED\n");
    expect(connections).toBe(1);
    const own = `const s = require("node:net").createServer((c) => { c.end("own"); s.close(); });
      s.listen(${port}, "127.0.0.1", () => { ${connect} })`;
    expect((await run(node(own))).stdout).toBe("own\n");
  });

  testInSandbox("the tree shows the given bytes and installed packages, and nothing else of the real one", async () => {
    const outside = openScratch({ "secret.txt": "canary" });
    const root = openScratch({
      "app.js": "edited since",
      ".env": "canary",
      "audit/keys/acme.key": "canary",
      "node_modules/left/index.js": "installed",
      "node_modules/.audit/keys/acme.key": "canary",
      "web/index.js": "",
    });
    symlinkSync(outside, join(root, "web/node_modules"));
    symlinkSync(join(outside, "secret.txt"), join(root, "node_modules/link.txt"));
    const view = await viewOf({ "app.js": "pinned", "web/index.js": "" }, { dependenciesFrom: root });
    const script = `grep -Rs . /tree ${root} ${outside} | sort`;
    const { stdout } = await run(shell(script, { view, hidden: [root, join(root, "node_modules/.audit")] }));
    expect(stdout).toBe("/tree/app.js:pinned\n/tree/node_modules/left/index.js:installed\n");
  });

  testInSandbox("a program installed under home starts without showing the rest of home", async () => {
    const home = openScratch({
      ".ssh/id": "canary",
      ".local/bin/private": "canary",
      ".local/bin/tool": "#!/bin/sh\necho started",
      ".local/share/keyring": "canary",
    });
    const tool = join(home, ".local/bin/tool");
    chmodSync(tool, 0o755);
    stubEnv("HOME", home);
    const { stdout } = await run(shell(`${tool}; grep -R canary ${home}`, { mounts: installationOf(tool) }));
    expect(stdout).toBe("started\n");
  });

  testInSandbox("home and hidden paths are covered inside a mount, and refused as one", async () => {
    const root = openScratch({ "home/id": "canary", "workspace/key": "canary", "one.key": "canary", tool: "shown" });
    stubEnv("HOME", join(root, "home"));
    const hidden = [join(root, "workspace"), join(root, "one.key")];
    expect((await run(shell(`grep -Rsh . ${root}`, { mounts: [root], hidden }))).stdout).toBe("shown\n");
    await expect(run(shell("true", { mounts: [hidden[0]], hidden }))).rejects.toMatchObject({ code: "hidden-mount" });
  });

  testInSandbox("only /tmp and /dev/shm can be written, and nothing lasts", async () => {
    const view = await viewOf({ "app.js": "pinned" });
    const places = "/tree/app.js /tree/new /new /dev/new /etc/hosts /tmp/new /dev/shm/new";
    const script = `for place in ${places}; do (echo x >> $place) 2>/dev/null && echo $place; done`;
    expect((await run(shell(script, { view }))).stdout).toBe("/tmp/new\n/dev/shm/new\n");
    expect((await run(shell("cat app.js; ls /tmp", { view }))).stdout).toBe("pinned");
  });

  testInSandbox("neither the environment nor an open file is inherited", async () => {
    const canary = openSync(join(openScratch({ open: "canary" }), "open"));
    onTestFinished(() => closeSync(canary));
    const job = shell("env; cat /proc/*/environ /proc/self/fd/40", { env: { GIVEN: "yes" } });
    const stdio = ["ignore", "pipe", "inherit", ...Array(37).fill("ignore"), canary];
    const child = spawn(process.execPath, driver(job), { stdio, env: { ...process.env, TOKEN: "canary" } });
    const output = Buffer.concat(await child.stdout.toArray()).toString();
    expect(output).toContain("GIVEN=yes");
    expect(output).not.toContain("canary");
  });
});

function limitsBind(testCase, runJob) {
  testCase("time", async () => {
    expect(await runJob(shell("sleep 60", { limits: { seconds: 0.1 } }))).toMatchObject({
      stopped: "time",
      status: null,
    });
  });

  testCase("output", async () => {
    const { stopped, stdout } = await runJob(shell("yes", { limits: { outputBytes: 1000 } }));
    expect([stopped, stdout.length]).toEqual(["output", 1000]);
  });

  testCase("processes", async () => {
    const script = "for n in $(seq 30); do sleep 60 & echo $n; done";
    const { stdout, status } = await runJob(shell(script, { limits: { processes: 10 } }));
    expect(status).not.toBe(0);
    expect(Number(stdout.trim().split("\n").at(-1))).toBeLessThan(10);
  });

  testCase("memory, of one process and of several together", async () => {
    const limits = { memoryBytes: 32 * MIB };
    const hold = (size) => `dd if=/dev/zero bs=${size} count=1 | sleep 60`;
    expect((await runJob(shell("dd if=/dev/zero of=/dev/null bs=64M count=1", { limits }))).stderr).toMatch(/memory/);
    expect((await runJob(shell(`${hold("20M")} & ${hold("20M")}`, { limits }))).stopped).toBe("memory");
  });

  testCase("disk, by bytes and by files, with no way to mount more", async () => {
    const limits = { diskBytes: MIB };
    expect((await runJob(shell("head -c 2000000 /dev/zero > /tmp/a", { limits }))).stderr).toMatch(/No space left/);
    expect((await runJob(shell("touch $(seq 2000); sleep 60", { limits }))).stopped).toBe("disk");
    expect((await runJob(shell("unshare --user true"))).stderr).toMatch(/not permitted/);
  });
}

describe("limits bind the current user", () => limitsBind(testInSandbox, run));

describe("limits bind an ordinary user", () => {
  const isRoot = process.getuid?.() === 0;
  limitsBind(testNeeding(hasSandbox && findProgram("setpriv"), "bubblewrap"), async (job) => {
    if (!isRoot) return run(job);
    // The checkout and Node itself may lie where only root can read.
    const copy = openScratch({ "package.json": '{"type":"module"}' });
    for (const part of ["sandbox", "errors.js", "files.js", "text.js"]) {
      cpSync(join(DIST, part), join(copy, part), { recursive: true });
    }
    const program = process.execPath.startsWith("/usr/") ? process.execPath : join(copy, "node");
    if (program !== process.execPath) cpSync(process.execPath, program);
    const options = { uid: NOBODY, gid: NOBODY, cwd: "/", env: { PATH: process.env.PATH, HOME: "/nonexistent" } };
    return JSON.parse((await promisify(execFile)(program, driver(job, copy), options)).stdout);
  });
});

describe("ending", () => {
  testInSandbox("a detached process does not outlive its run", async () => {
    const marker = randomUUID();
    const script = `setsid sh -c 'touch /tmp/up; sleep 60; : ${marker}' >/dev/null 2>&1 & until [ -f /tmp/up ]; do :; done`;
    expect((await run(shell(script))).status).toBe(0);
    expect(processesNaming(marker)).toEqual([]);
  });

  testInSandbox("cancelling leaves no process, however early it comes", async () => {
    for (const delay of [0, 1, 2, 4, 8, 16, 64]) {
      const marker = randomUUID();
      const job = shell(`sleep 60; : ${marker}`, { signal: AbortSignal.timeout(delay) });
      await expect(run(job)).rejects.toMatchObject({ name: "TimeoutError" });
      expect(processesNaming(marker)).toEqual([]);
    }
  });

  testInSandbox("status, both streams, standard input and a collected file come back", async () => {
    const job = shell("cat; cat /given >&2; echo kept > /tmp/out; exit 7", {
      stdin: "in",
      files: { "/given": "file" },
      collect: "/tmp/out",
    });
    const { collected, ...result } = await run(job);
    expect(result).toMatchObject({ status: 7, stopped: null, stdout: "in", stderr: "file" });
    expect(String(collected)).toBe("kept\n");
  });
});

test("without a working bubblewrap nothing runs, and the message says how to get one", async () => {
  const folder = scratch({ bwrap: "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1" });
  stubEnv("PATH", folder);
  const job = shell(`echo ran > ${folder}/ran`);
  await expect(run(job)).rejects.toMatchObject({ code: "no-sandbox" });
  chmodSync(join(folder, "bwrap"), 0o755);
  await expect(run(job)).rejects.toMatchObject({ code: "no-sandbox" });
  expect(await sandboxProblem()).toMatch(/apt-get install bubblewrap/);
  expect(readdirSync(folder)).toEqual(["bwrap"]);
});

import { execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";

const DEBIAN = "/usr/lib/postgresql";

/** The folder of PostgreSQL's server programs, if they are installed. This file needs no test runner, for benchmarks. */
export const POSTGRES_BIN = [
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : []).map((version) =>
    join(DEBIAN, version, "bin"),
  ),
  ...(process.env.PATH ?? "").split(":"),
].find((folder) => existsSync(join(folder, "initdb")) && existsSync(join(folder, "postgres")));

/** Runs statements on a connection of their own, and returns the rows. */
export async function sql(url, text, values) {
  const client = new pg.Client(url);
  client.on("error", () => {});
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** A cluster of its own in a scratch folder, on a free loopback port, behind a random password. It really syncs. */
export class Cluster {
  #folder = mkdtempSync(join(tmpdir(), "findgate-postgres-"));
  #password = randomBytes(12).toString("hex");
  #account = serverAccount();
  #databases = 0;
  #server;
  port;

  static async create() {
    const cluster = new Cluster();
    try {
      await cluster.#initialise();
      await cluster.start();
      return cluster;
    } catch (error) {
      await cluster.destroy();
      throw error;
    }
  }

  /** The superuser's URL for a new, empty database. */
  async newDatabase() {
    const name = `test_${++this.#databases}`;
    await sql(this.#url("postgres"), `CREATE DATABASE ${name}`);
    return this.#url(name);
  }

  async start() {
    const settings = [
      "listen_addresses=127.0.0.1",
      `port=${this.port}`,
      "unix_socket_directories=",
      "shared_buffers=32MB",
    ];
    const args = ["-D", join(this.#folder, "data"), ...settings.flatMap((setting) => ["-c", setting])];
    const server = spawn(join(POSTGRES_BIN, "postgres"), args, {
      ...this.#spawnOptions,
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#server = server;
    let log = "";
    server.stderr.on("data", (text) => {
      log = (log + text).slice(-4000);
    });
    // The log, not a connection, says when it is up: if the port was taken meanwhile, it is someone else's.
    while (!log.includes("ready to accept connections")) {
      if (server.exitCode !== null) throw new Error(`PostgreSQL did not start:\n${log}`);
      await sleep(20);
    }
  }

  /** `immediate` is as good as a crash: nothing is flushed, and the next start replays the write-ahead log. */
  async stop(mode = "immediate") {
    const server = this.#server;
    this.#server = undefined;
    if (!server || server.exitCode !== null) return;
    server.kill({ fast: "SIGINT", immediate: "SIGQUIT" }[mode]);
    await once(server, "exit");
  }

  async restart(mode) {
    await this.stop(mode);
    await this.start();
  }

  async destroy() {
    await this.stop();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  get #spawnOptions() {
    return { ...this.#account, cwd: this.#folder, env: { LC_ALL: "C" } };
  }

  #url(database) {
    return `postgres://postgres:${this.#password}@127.0.0.1:${this.port}/${database}`;
  }

  async #initialise() {
    const passwordFile = join(this.#folder, "password");
    writeFileSync(passwordFile, this.#password, { mode: 0o600 });
    if (this.#account)
      for (const path of [passwordFile, dirname(passwordFile)]) chownSync(path, this.#account.uid, this.#account.gid);
    const args = [
      "-D",
      "data",
      "-U",
      "postgres",
      "-E",
      "UTF8",
      "--auth=scram-sha-256",
      `--pwfile=${passwordFile}`,
      "--no-sync",
    ];
    await promisify(execFile)(join(POSTGRES_BIN, "initdb"), args, this.#spawnOptions);
    const listener = createServer().listen(0, "127.0.0.1");
    await once(listener, "listening");
    this.port = listener.address().port;
    await once(listener.close(), "close");
  }
}

/** PostgreSQL refuses to run as root. */
function serverAccount() {
  if (process.getuid() !== 0) return undefined;
  const id = (flag) => Number(execFileSync("id", [flag, "postgres"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { onTestFailed, onTestFinished } from "vitest";
import { serve } from "../../src/server/serve.js";
import { BIN, newEngagement } from "./engagement.js";

/** Serves the gates in this process, on a free loopback port, until the test ends. */
export async function serveGates(gates, options = {}) {
  const defaults = { host: "127.0.0.1", port: 0, allowHosts: [], allowOrigins: [], maxBody: 1 << 22, rate: 1e6 };
  const server = await serve(gates, { ...defaults, report: () => {}, ...options });
  onTestFinished(() => server.drain(0));
  return server;
}

export async function tokenFor(engagement, principal, more = {}) {
  return (await engagement.as("operator").issueToken({ principal, ...more })).result.token;
}

/** A new engagement behind a server. `caller(principal)` gives a function that makes HTTP calls with a new token. */
export async function newServer({ files, engagement, ...options } = {}) {
  const opened = await newEngagement(files, engagement);
  const server = await serveGates([opened.gate], options);
  const caller = async (principal, more) => callerOf(server.url, await tokenFor(opened, principal, more));
  return { ...opened, server, url: server.url, caller };
}

/** Through node:http, since fetch lets nobody choose the Host. A body that is no string or bytes is sent as JSON. */
export function callerOf(url, token) {
  const call = async (path, body, headers = {}) => {
    const outgoing = request(new URL(path, url), {
      method: body === undefined ? "GET" : "POST",
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      agent: false,
    });
    outgoing.end(body === undefined || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    const [response] = await once(outgoing, "response");
    const text = Buffer.concat(await response.toArray()).toString();
    const isJson = response.headers["content-type"]?.includes("json");
    return {
      status: response.statusCode,
      headers: response.headers,
      text,
      json: isJson ? JSON.parse(text) : undefined,
    };
  };
  return Object.assign(call, { token });
}

/** `findgate serve` as a process of its own, killed when the test ends. */
export async function spawnServer(workspace, args = [], env = {}) {
  const child = spawn(process.execPath, [BIN, "serve", "--port", "0", "--json", "--workspace", workspace, ...args], {
    env: { ...process.env, ...env },
  });
  const exited = once(child, "exit");
  onTestFinished(() => child.kill("SIGKILL") && exited);
  let errors = "";
  child.stderr.on("data", (chunk) => {
    errors += chunk;
  });
  onTestFailed(() => console.error(`The server said: ${errors}`));
  for await (const line of createInterface(child.stdout)) return { ...JSON.parse(line), child, exited };
  throw new Error(`The server did not start, and ended with ${await exited}`);
}

import { once, setMaxListeners } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { errnoOf, messageOf } from "../errors.js";
import type { Gate } from "../gate/gate.js";
import { redactText } from "../gate/secrets/redact.js";
import { createApp } from "./app.js";
import { Refusal, ServerError } from "./errors.js";
import { inUrl, Origins } from "./origins.js";
import { Served } from "./served.js";

export interface ServeOptions {
  readonly host: string;
  readonly port: number;
  readonly allowHosts: readonly string[];
  readonly allowOrigins: readonly string[];
  /** In bytes. */
  readonly maxBody: number;
  /** Requests a second, for each principal. */
  readonly rate: number;
  readonly tls?: { readonly cert: Buffer; readonly key: Buffer } | undefined;
  readonly report: (error: unknown) => void;
}

export interface RunningServer {
  readonly url: string;
  /** Takes no new call and answers those under way. After `patienceMs`, it cancels what is left. */
  drain(patienceMs: number): Promise<void>;
}

/** Longer than the minute after which common proxies drop an idle connection, so that they do it first. */
const KEEP_ALIVE_MS = 65_000;
const IDLE_SWEEP_MS = 20;

/** The gates stay the caller's to close. */
export async function serve(gates: readonly Gate[], options: ServeOptions): Promise<RunningServer> {
  const { host, port, maxBody, tls, report } = options;
  const origins = new Origins([host, ...options.allowHosts], options.allowOrigins);
  await Promise.all(gates.map(warmUp));

  const draining = new AbortController();
  const abandoned = new AbortController();
  setMaxListeners(0, abandoned.signal);
  const app = createApp({
    engagements: gates.map((gate) => new Served(gate, options.rate)),
    origins,
    maxBody,
    report,
    draining: draining.signal,
    abandoned: abandoned.signal,
  });
  const server = await listen(getRequestListener(app.fetch), options);

  return {
    url: `${tls ? "https" : "http"}://${inUrl(host)}:${port || (server.address() as AddressInfo).port}`,
    async drain(patienceMs) {
      const abandon = (): void => {
        abandoned.abort(new Refusal("unavailable", "The server shut down before this was decided. Send it again."));
        server.closeAllConnections();
      };
      draining.abort();
      const deadline = setTimeout(abandon, patienceMs);
      // A connection that was busy stays open once it is answered, unless it is closed again.
      const sweep = setInterval(() => server.closeIdleConnections(), IDLE_SWEEP_MS);
      await once(server.close(), "close");
      clearInterval(sweep);
      clearTimeout(deadline);
      // Work whose caller has left.
      abandon();
    },
  };
}

/** Fails now if the key or the policies are unusable, and spares the first caller the loading. */
async function warmUp(gate: Gate): Promise<void> {
  await gate.casebook.journal.commit(async () => {});
  await Promise.all([gate.casebook.policies(), gate.casebook.pinned(), redactText("")]);
}

const LISTEN_ADVICE: Readonly<Record<string, string>> = {
  EADDRINUSE: "the port is in use. Choose another with --port",
  EACCES: "permission is denied. Choose a port above 1023 with --port",
  EADDRNOTAVAIL: "this machine has no such address. Check --host",
  ENOTFOUND: "the name is unknown. Check --host",
};

async function listen(listener: RequestListener, { host, port, tls }: ServeOptions): Promise<Server> {
  try {
    const server: Server = tls ? createTlsServer(tls, listener) : createServer(listener);
    server.keepAliveTimeout = KEEP_ALIVE_MS;
    await once(server.listen(port, host), "listening");
    return server;
  } catch (cause) {
    const code = errnoOf(cause) ?? "";
    const advice = code.startsWith("ERR_OSSL")
      ? "the certificate and key are not a pair in PEM. Check --tls-cert and --tls-key"
      : (LISTEN_ADVICE[code] ?? messageOf(cause));
    throw new ServerError("input", "cannot-listen", `Cannot listen on ${inUrl(host)}:${port}: ${advice}.`, { cause });
  }
}

import { once } from "node:events";
import { messageOf } from "../../errors.js";
import { readInputFile } from "../../files.js";
import type { Gate } from "../../gate/gate.js";
import { type ServeOptions, serve } from "../../server/serve.js";
import { Workspace } from "../../workspace.js";
import { type Call, wrongCall } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { cancellable, withGate } from "../with-gate.js";

interface Options extends Pick<ServeOptions, "host" | "port" | "maxBody" | "rate"> {
  readonly allowHost?: string[];
  readonly allowOrigin?: string[];
  readonly drainSeconds: number;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

type ServeCall = Call<Options, [string[]]>;

const LOOPBACK = /^(?:localhost|127\.[\d.]+|::1)$/;

export async function run(call: ServeCall): Promise<ExitStatus> {
  const { options, out } = call;
  const { host, port, maxBody, rate, allowHost: allowHosts = [], allowOrigin: allowOrigins = [] } = options;
  const tls = await readTls(options);
  if (!tls && !LOOPBACK.test(host)) {
    out.warn("Tokens will cross the network in the clear. Add --tls-cert and --tls-key, or put a TLS proxy in front.");
  }

  // A store that is away fails every call alike, and once is enough to hear of it.
  let lastFault = { message: "", at: 0 };
  const report = (error: unknown): void => {
    const message = messageOf(error);
    if (message === lastFault.message && Date.now() - lastFault.at < 10_000) return;
    lastFault = { message, at: Date.now() };
    out.error(message);
  };

  return withGates(call, namesOf(call), [], (gates) =>
    cancellable(async (stop) => {
      const server = await serve(gates, { host, port, allowHosts, allowOrigins, maxBody, rate, tls, report });
      const engagements = gates.map((gate) => gate.casebook.state.name);
      out.result({ url: server.url, engagements }, () => [`Serving ${engagements.join(", ")} at ${server.url}`]);

      if (!stop.aborted) await once(stop, "abort");
      out.note("Finishing the calls that are under way.");
      await server.drain(options.drainSeconds * 1000);
      return EXIT.done;
    }),
  );
}

function namesOf({ args: [named], options }: ServeCall): string[] {
  const chosen = [...new Set([...named, ...(options.engagement === undefined ? [] : [options.engagement])])];
  if (chosen.length > 0) return chosen;
  const workspace = new Workspace(options.workspace);
  const all = workspace.engagements();
  return all.length > 0 ? all : [workspace.choose()];
}

function withGates<T>(
  call: ServeCall,
  [engagement, ...rest]: readonly string[],
  open: readonly Gate[],
  use: (gates: readonly Gate[]) => Promise<T>,
): Promise<T> {
  if (engagement === undefined) return use(open);
  return withGate({ ...call, options: { ...call.options, engagement } }, (gate) =>
    withGates(call, rest, [...open, gate], use),
  );
}

async function readTls({ tlsCert, tlsKey }: Options): Promise<ServeOptions["tls"]> {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined) {
    throw wrongCall("HTTPS needs both --tls-cert and --tls-key.");
  }
  return { cert: await readInputFile(tlsCert), key: await readInputFile(tlsKey) };
}

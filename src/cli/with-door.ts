// What the commands share that work on a local engagement and, with --url, through a server.
import { Connection, identityOf } from "../client/connection.js";
import { Outbox } from "../client/outbox.js";
import { readInputText } from "../files.js";
import { type Actor, createActor } from "../gate/actor.js";
import type { Door } from "../gate/door.js";
import type { Gate } from "../gate/gate.js";
import type { Tool } from "../gate/tools/tool-call.js";
import { type Call, wrongCall } from "./call.js";

export interface DoorOptions {
  readonly as?: string;
  readonly url?: string;
  readonly tokenFile?: string;
}

export interface LocalIdentity {
  /** Who asks unless --as says otherwise. */
  readonly principal?: string;
  readonly via?: "claimed" | "launch";
}

/** With --url, nothing is read from the workspace, the gate is not loaded, and `use` gets no `gate`. */
export async function withDoor<T>(
  call: Call<DoorOptions, readonly unknown[]>,
  local: LocalIdentity,
  use: (door: Door, gate?: Gate) => Promise<T>,
): Promise<T> {
  const { url, tokenFile, as: principal = local.principal } = call.options;
  if (url !== undefined) return use(await remoteDoor(url, call.options));
  if (tokenFile !== undefined) throw wrongCall("A token is for a server. Name it with --url.");
  if (principal === undefined) throw wrongCall("Say who is asking with --as, or name a server with --url.");

  const [{ withGate }, { localDoor }] = await Promise.all([import("./with-gate.js"), import("../gate/door.js")]);
  return withGate(call, (gate) => use(localDoor(gate, { principal, via: local.via ?? "claimed" }), gate));
}

export function askAsOperator<T>(
  call: Call<DoorOptions, readonly unknown[]>,
  ask: (operator: Actor) => Promise<T>,
): Promise<T> {
  return withDoor(call, { principal: "operator" }, (door) => ask(door.actor()));
}

async function remoteDoor(url: string, options: Call<DoorOptions>["options"]): Promise<Door> {
  // Never an argument: other users can read a command line.
  const token = options.tokenFile === undefined ? process.env.FINDGATE_TOKEN : await readInputText(options.tokenFile);
  if (!token) throw wrongCall("--url needs a token. Set FINDGATE_TOKEN, or name a file with --token-file.");

  const { principal, engagement, actions } = await identityOf({ url, token });
  if ((options.as ?? principal) !== principal || (options.engagement ?? engagement) !== engagement) {
    throw wrongCall(
      `This token acts as ${principal} on ${engagement}. Use another, or leave out --as and --engagement.`,
    );
  }
  const connection = new Connection({ url, token });
  return {
    principal,
    tools: async () => (await connection.json<{ tools: Tool[] }>("v1/tools")).tools,
    actor: (signal) => createActor(actions, new Outbox(connection, signal).submit),
  };
}

import { setTimeout as sleep } from "node:timers/promises";
import type { Entry } from "../journal/entry.js";
import type { Connection } from "./connection.js";

const RECONNECT_MS = 250;

/** Each entry from `from` on, once and in order, across lost connections. It ends only when `signal` fires. */
export async function* follow(connection: Connection, from: number, signal: AbortSignal): AsyncGenerator<Entry> {
  let next = from;
  try {
    for (;;) {
      const body = await connection.fetch(`v1/events?from=${next}`, { signal }, async (response) => response.body);
      for await (const event of eventsOf(body)) {
        const data = /^event: entry\ndata: ([^\n]*)/m.exec(event)?.[1];
        if (data === undefined) continue;
        const entry: Entry = JSON.parse(data);
        next = entry.seq + 1;
        yield entry;
      }
      await sleep(RECONNECT_MS, undefined, { signal });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

async function* eventsOf(body: Response["body"]): AsyncGenerator<string> {
  let rest = "";
  try {
    for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
      const events = (rest + text).split("\n\n");
      rest = events.pop() ?? "";
      yield* events;
    }
  } catch {
    // A broken stream is the same as one that ended: the caller connects again, and that reports what is wrong.
  }
}

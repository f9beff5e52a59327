import { setTimeout as sleep } from "node:timers/promises";
import type { Session } from "./session.js";

/** Other processes write too, so the store is the only place to hear of news. */
const POLL_MS = 100;
const POLLS_PER_HEARTBEAT = 150;
const CHUNK_LENGTH = 64 * 1024;

/**
 * The text of an event stream: each committed entry from `from` on, and after each run of them the checkpoint that
 * covers it. It ends when the caller's right to read may have changed, and the client asks again with its last id.
 */
export async function* journalEvents(session: Session, from: number, stopped: () => boolean): AsyncGenerator<string> {
  const { casebook } = session.served.gate;
  const rights = async (): Promise<string> => JSON.stringify([await session.confirm(), casebook.state.policies]);
  const granted = await rights();
  yield "retry: 1000\n\n";

  for (let next = from, polls = 1; !stopped() && (await rights()) === granted; polls += 1) {
    const { size, checkpoint } = casebook.journal;
    if (next < size) {
      let chunk = "";
      for await (const entry of casebook.journal.entries(next)) {
        if (entry.seq >= size || stopped()) break;
        chunk += `id: ${entry.seq}\nevent: entry\ndata: ${JSON.stringify(entry)}\n\n`;
        if (chunk.length < CHUNK_LENGTH) continue;
        yield chunk;
        chunk = "";
      }
      if (stopped()) return;
      yield `${chunk}event: checkpoint\ndata: ${JSON.stringify({ size, checkpoint })}\n\n`;
      next = size;
    }
    if (polls % POLLS_PER_HEARTBEAT === 0) yield ": still here\n\n";
    await sleep(POLL_MS);
  }
}

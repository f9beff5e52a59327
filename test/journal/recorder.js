// Imports nothing, so that child processes can use it too.

export function draft(resource, more = {}) {
  return {
    rules: 1,
    principal: "p",
    action: "a",
    resource,
    via: "claimed",
    decision: "allow",
    reasons: [],
    policies: "",
    input: {},
    observed: {},
    facts: {},
    ...more,
  };
}

/** A follower that keeps what it is given. */
export class Recorder {
  entries = [];
  resets = 0;

  entry(entry) {
    this.entries.push(entry);
  }

  reset() {
    this.entries = [];
    this.resets += 1;
  }

  recovered(tail) {
    return draft("tail", { action: "recover", observed: tail });
  }
}

/** The commit into which faults are injected: evidence and two entries. */
export function doomedCommit(transaction) {
  transaction.attach(Buffer.from("doomed evidence"));
  transaction.append(draft("doomed"));
  transaction.append(draft("doomed"));
}

/** A reader of bytes in memory. Like a real one, it overwrites each chunk with the next. */
export function memoryReader(bytes, checkpoint, chunkSize) {
  return {
    head: async () => ({ checkpoint, length: bytes.length, generation: 0 }),
    async *read(from, end) {
      const buffer = new Uint8Array(chunkSize);
      for (let offset = from.offset; offset < end; offset += chunkSize) {
        const chunk = bytes.subarray(offset, Math.min(end, offset + chunkSize));
        buffer.set(chunk);
        yield buffer.subarray(0, chunk.length);
      }
    },
  };
}

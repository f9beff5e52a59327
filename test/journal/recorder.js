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

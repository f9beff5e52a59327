import { JournalError } from "./errors.js";

/** A place between two entries. A store goes by whichever number suits it. */
export interface Position {
  /** How many entries come before it. */
  readonly seq: number;
  /** How many bytes come before it, newlines included. */
  readonly offset: number;
}

export const START: Position = { seq: 0, offset: 0 };

/** What a store holds between two commits. None of it is trusted until it has been checked. */
export interface Head {
  /** The signed note, as stored. */
  readonly checkpoint: string;
  /** The bytes of all stored lines, newlines included, whether or not the checkpoint covers them. */
  readonly length: number;
  /** Changes when the store has reason to think that lines it gave out were touched since. They are then checked again. */
  readonly generation: number;
}

export interface Commit {
  /** Where `lines` go. Whatever is stored past this place is a crash's tail, and is replaced. */
  readonly at: Position;
  /** Each ends with its newline. */
  readonly lines: readonly Uint8Array[];
  /** By SHA-256, in hex. Some may be stored already. */
  readonly evidence: ReadonlyMap<string, Uint8Array>;
  readonly checkpoint: string;
}

/** All that it takes to verify a journal. */
export interface Reader {
  /** Fails with `journal-missing` or `checkpoint-missing`. Never shows half of a commit that is under way. */
  head(): Promise<Head>;
  /**
   * The stored bytes from `from` up to offset `end`, in chunks of any size; fewer if the store has fewer.
   * A chunk may be overwritten once the next is asked for.
   */
  read(from: Position, end: number): AsyncIterable<Uint8Array>;
}

/** A store, while no other writer can change it. */
export interface Writer extends Reader {
  /**
   * Resolves once the commit is durable. The checkpoint never becomes visible before its lines and evidence.
   * After a failure, the commit may or may not be in effect.
   */
  append(commit: Commit): Promise<void>;
}

/** Keeps the bytes of one journal, and understands none of them. */
export interface Store extends Reader {
  /** Stores the first commit, whole or not at all. Fails with `journal-exists`. */
  create(commit: Commit): Promise<void>;
  /**
   * Runs `work` while every other writer, in any process, waits. `work` may append more than once, and may call
   * `read` and `getEvidence` on the store too. An append counts as acknowledged only once this resolves.
   */
  exclusively<T>(work: (writer: Writer) => Promise<T>): Promise<T>;
  /** Nothing if it is not stored. Fails with `evidence-altered` if the bytes do not have this hash. */
  getEvidence(hash: string): Promise<Uint8Array | undefined>;
  removeEvidence(hash: string): Promise<void>;
  close(): Promise<void>;
}

export function alteredEvidence(hash: string): JournalError {
  return new JournalError("evidence-altered", `Evidence ${hash} no longer has that SHA-256. Restore it from a copy.`);
}

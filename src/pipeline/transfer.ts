// An engagement's way out of a database and into one. The bytes stay the same, so nothing is signed anew.
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { FindgateError } from "../errors.js";
import { fileError, writeOutputFile } from "../files.js";
import type { Casebook } from "../gate/casebook.js";
import { GateError } from "../gate/errors.js";
import { furnish } from "../gate/furnish.js";
import type { Gate } from "../gate/gate.js";
import { makeFolder, syncFolder } from "../journal/durable.js";
import { FileStore } from "../journal/file-store.js";
import type { Commit, Reader } from "../journal/store.js";
import { Workspace } from "../workspace.js";
import { type Copied, type CopySource, copyJournal } from "./copy-journal.js";

type OnProgress = (entries: number) => void;

/** Writes a workspace that holds the journal, the public key and the policies in force, whole or not at all. */
export async function exportEngagement(gate: Gate, out: string, onProgress: OnProgress): Promise<Copied> {
  if ((await readdir(out).catch(() => [])).length > 0) {
    throw new GateError(
      "input",
      "already-exists",
      `${out} is not empty, and an export overwrites nothing. Choose another folder.`,
    );
  }
  const { casebook } = gate;
  const draft = new Workspace(`${resolve(out)}.${randomBytes(4).toString("hex")}.partial`);
  const { name } = casebook.state;
  const files = new FileStore(draft.journal(name));
  try {
    makeFolder(draft.root);
    const copied = await copyJournal(sourceOf(casebook, casebook.store), async (piece) => {
      await (piece.at.seq === 0 ? files.create(piece) : files.exclusively((writer) => writer.append(piece)));
      onProgress(sizeAfter(piece));
    });
    const pinned = (await gate.current()).policyHistory.findLast(({ seq }) => seq < copied.entries);
    await furnish(draft, (await casebook.policies(pinned?.policies)).bundle);
    await writeOutputFile(draft.publicKey(name), `${casebook.verifier.text}\n`);
    await rename(draft.root, out);
    return copied;
  } catch (error) {
    await rm(draft.root, { recursive: true, force: true }).catch(() => {});
    throw error instanceof FindgateError ? error : fileError("write", out, error);
  }
}

/**
 * Copies a file journal into a database, then sets the files aside: two copies that can both be written would
 * diverge. Other writers are locked out from start to end, and find no journal afterwards.
 */
export async function moveIntoDatabase(
  gate: Gate,
  url: string,
  onProgress: OnProgress,
): Promise<Copied & { kept_in: string }> {
  const { casebook } = gate;
  const { workspace, state } = casebook;
  const keptIn = join(workspace.journals, ".moved", state.name);
  if (existsSync(keptIn)) {
    throw new GateError(
      "input",
      "already-exists",
      `${keptIn} is left from an earlier move. Put it somewhere else first.`,
    );
  }
  const { PostgresStore } = await import("../journal/postgres/postgres-store.js");
  const database = new PostgresStore(url, state.name);
  try {
    return await casebook.store.exclusively(async (writer) => {
      const copied = await database.createFrom((append) =>
        copyJournal(sourceOf(casebook, writer), async (piece) => {
          await append(piece);
          onProgress(sizeAfter(piece));
        }),
      );
      await setAside(workspace.journal(state.name), keptIn);
      return { ...copied, kept_in: keptIn };
    });
  } finally {
    await database.close();
  }
}

async function setAside(folder: string, keptIn: string): Promise<void> {
  try {
    makeFolder(dirname(keptIn));
    await rename(folder, keptIn);
    syncFolder(dirname(folder));
  } catch (cause) {
    const message = `The engagement is in the database now, but its files are still in use. ${fileError("write", keptIn, cause).message} Move ${folder} away yourself.`;
    throw new FindgateError("fault", "unwritable-file", message, { cause });
  }
}

/** Withdrawn evidence stays behind even if a crash left its file, and any other gap is an error. */
function sourceOf(casebook: Casebook, reader: Reader): CopySource {
  const evidence = async (hash: string) => (casebook.state.withdrawn.has(hash) ? undefined : casebook.evidence(hash));
  return { reader, verifier: casebook.verifier, evidence };
}

function sizeAfter({ at, lines }: Commit): number {
  return at.seq + lines.length;
}

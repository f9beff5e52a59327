import { join } from "node:path";
import { FileStore } from "../../src/journal/file-store.js";
import { Journal } from "../../src/journal/journal.js";
import { Signer } from "../../src/journal/signer.js";
import { scratch } from "../support/scratch.js";
import { draft, Recorder } from "./recorder.js";

export { draft, memoryReader } from "./recorder.js";

export const bytesOf = (text) => new TextEncoder().encode(text);

export function openJournal(store, signer, options) {
  const follower = new Recorder();
  return { journal: new Journal(store, { verifier: signer.verifier, signer }, follower, options), follower };
}

/** One commit with an entry for each resource. */
export function write(journal, ...resources) {
  return journal.commit((transaction) => resources.map((resource) => transaction.append(draft(resource)).seq));
}

/** A journal in a scratch workspace: entry 0, then each of `commits`, a list of resources. */
export async function fileJournal(commits = [], signer = Signer.generate("findgate/acme")) {
  const workspace = scratch({ "keys/acme.pub": `${signer.verifier.text}\n` });
  const folder = join(workspace, "journal", "acme");
  const store = new FileStore(folder);
  await Journal.create(store, signer, draft("opening"), [bytesOf("first evidence")]);
  const opened = openJournal(store, signer);
  await opened.journal.refresh();
  const checkpoints = [opened.journal.checkpoint];
  for (const resources of commits) checkpoints.push((await write(opened.journal, ...resources)).checkpoint);
  const paths = { entries: join(folder, "audit.jsonl"), checkpoint: join(folder, "checkpoint") };
  return { ...opened, workspace, folder, store, signer, key: signer.verifier.text, paths, checkpoints };
}

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

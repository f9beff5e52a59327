// node doomed-writer.js WORKSPACE STEP: makes one commit, and kills itself in the middle of that step.
import { join } from "node:path";
import { FileStore } from "../../dist/journal/file-store.js";
import { Journal } from "../../dist/journal/journal.js";
import { findSigner } from "../../dist/journal/keys.js";
import { failAtStep } from "./injector.js";
import { doomedCommit, Recorder } from "./recorder.js";

const [workspace, step] = process.argv.slice(2);
const signer = await findSigner(workspace, "acme");
const store = new FileStore(join(workspace, "journal", "acme"));
failAtStep(Number(step), "during", () => process.kill(process.pid, "SIGKILL"));
await new Journal(store, { verifier: signer.verifier, signer }, new Recorder()).commit(doomedCommit);

// node scripts/soak-writer.js WORKSPACE: stands in for `findgate submit` in a soak, and starts ten times as fast. It
// has the journal but no gate, so it records each request as malformed.
import { join } from "node:path";
import { createInterface } from "node:readline";
import { FileStore } from "../dist/journal/file-store.js";
import { Journal } from "../dist/journal/journal.js";
import { findSigner } from "../dist/journal/keys.js";
import { draft } from "../test/journal/recorder.js";

const [workspace] = process.argv.slice(2);
const signer = await findSigner(workspace, "soak");
let policies;
const follower = {
  entry: (entry) => {
    policies = entry.policies;
  },
  reset: () => {},
  recovered: (observed) => draft("engagement", { policies, action: "recover", observed, facts: null }),
};
const journal = new Journal(
  new FileStore(join(workspace, "journal", "soak")),
  { verifier: signer.verifier, signer },
  follower,
);

for await (const line of createInterface(process.stdin)) {
  const denial = {
    input: { title: JSON.parse(line).title },
    decision: "deny",
    reasons: ["invalid-request"],
    facts: null,
  };
  const { value } = await journal.commit((transaction) =>
    transaction.append(draft("engagement", { policies, ...denial })),
  );
  console.log(JSON.stringify({ seq: value.seq }));
}

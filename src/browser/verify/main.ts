// The entry point of verify.html.
import type { Failed } from "../../audit/verify-journal.js";
import { messageOf } from "../../errors.js";
import { encodeHash } from "../../journal/checkpoint.js";
import { plural } from "../../text.js";
import { type Child, count, fill, h, pairs, themeButton, withAttributes } from "../dom.js";
import { type Checked, checkFiles } from "./check.js";
import { createSlots, sortIntoSlots } from "./slots.js";

const slots = createSlots(verify);
const leftOut = h("div");
const outcome = withAttributes(h("div"), { role: "status" });
let latestAttempt = 0;

async function verify(): Promise<void> {
  const attempt = ++latestAttempt;
  const show = (tone: string, heading: string, ...body: Child[]): void => {
    if (attempt === latestAttempt) fill(outcome, h(`section.outcome.${tone}`, h("h2", heading), body));
  };
  const { journal, checkpoint, key, seed, since } = slots;
  if (!journal.file || !checkpoint.file || !key.file) {
    const missing = [journal, checkpoint, key].filter(({ file }) => !file).map(({ label }) => label.toLowerCase());
    return show("plain", "Nothing checked yet", h("p", `Still needed: ${missing.join(", ")}.`));
  }

  const progress = document.createElement("progress");
  show("plain", "Checking…", progress);
  const files = {
    journal: journal.file,
    checkpoint: checkpoint.file,
    key: key.file,
    seed: seed.file,
    since: since.file,
  };
  try {
    const result = await checkFiles(files, (share) => {
      if (attempt !== latestAttempt) throw new Error("Other files were chosen.");
      progress.value = share;
    });
    if (result.ok) show("good", "Verified", passed(result, files.since !== undefined));
    else show("bad", "Failed", failure(result));
  } catch (error) {
    show("bad", "Could not check", h("p", `${messageOf(error)} Choose the files again.`));
  }
}

function passed({ key, checkpoint, seed }: Checked, hasEarlier: boolean): Child {
  const checks = [
    `The journal has ${plural(checkpoint.size, "entry", "entries")} in one unbroken chain, and this key signed exactly these.`,
  ];
  if (seed) {
    const later = checkpoint.size - seed.checkpoint.size;
    const { findings, withheld } = seed.statement.predicate;
    checks.push(
      `The same key signed the seed, which hands over ${plural(findings.length, "finding")} and withholds ${count(withheld.length)}.`,
      later === 0
        ? "The journal ends at the seed's checkpoint."
        : `The journal extends the seed's checkpoint by ${plural(later, "entry", "entries")}, which the seed does not reflect.`,
    );
  }
  if (hasEarlier) checks.push("The journal extends the earlier checkpoint: nothing that it covered was rewritten.");
  return [
    h(
      "ul",
      checks.map((check) => h("li", check)),
    ),
    !seed && h("p.quiet", "No seed was given, so no handoff was checked."),
    pairs([
      ["Public key", h("code", key)],
      ["Merkle root", h("code", encodeHash(checkpoint.root))],
    ]),
  ];
}

function failure({ error }: Failed): Child {
  const entry = error.seq === undefined ? [] : [["First bad entry", String(error.seq)] as const];
  return [h("p", error.message), pairs([["Kind", h("code", error.code)], ...entry])];
}

async function onDrop(event: DragEvent): Promise<void> {
  event.preventDefault();
  const sentences = await sortIntoSlots([...(event.dataTransfer?.files ?? [])], slots);
  fill(
    leftOut,
    sentences.map((sentence) => h("p.notice.doubt", sentence)),
  );
  await verify();
}

document.body.prepend(
  h("header.masthead", h("div", h("p.brand", "findgate"), h("h1", "Verify a journal")), themeButton()),
  h(
    "main",
    h(
      "p.quiet",
      "Drop the files anywhere on this page, or choose them. They stay on this machine: the page cannot use the network.",
    ),
    h(
      "div.slots",
      Object.values(slots).map(({ element }) => element),
    ),
    leftOut,
    outcome,
    h("h4", "What this page cannot tell"),
    h(
      "ul.quiet",
      h("li", "Whose key this is. Get it, and this page, by a way that the audited party does not control."),
      h("li", "Whether the key's holder rewrote or rolled back the journal, unless you give an earlier checkpoint."),
      h(
        "li",
        "Whether each decision follows from the policies, and the seed from the journal. For that, run ",
        h("code", "findgate verify --replay"),
        ".",
      ),
    ),
  ),
);
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", onDrop);
void verify();

import { decodeText } from "../../text.js";
import { button, fill, h, withAttributes } from "../dom.js";
import type { Files } from "./check.js";

type Role = keyof Files;

/** The place for one of the files. */
class Slot {
  readonly element: HTMLElement;
  readonly label: string;
  readonly #chosen = h("span.chosen");
  readonly #hint: string;
  #file: File | undefined;

  constructor(label: string, hint: string, onChange: () => void) {
    this.label = label;
    this.#hint = hint;
    const choose = (file: File | undefined): void => {
      this.file = file;
      onChange();
    };
    const input = withAttributes(document.createElement("input"), { type: "file", "aria-label": label });
    input.addEventListener("change", () => {
      choose(input.files?.[0]);
      // Otherwise choosing the same file again, after it changed, would raise no event.
      input.value = "";
    });
    const remove = withAttributes(
      button("control.remove", () => choose(undefined), "Remove"),
      { "aria-label": `Remove ${label}` },
    );
    this.element = h("div.slot", h("strong", label), this.#chosen, remove, h("label.control", "Choose…", input));
    this.file = undefined;
  }

  get file(): File | undefined {
    return this.#file;
  }

  set file(file: File | undefined) {
    this.#file = file;
    this.element.classList.toggle("filled", file !== undefined);
    fill(this.#chosen, file ? h("code", file.name) : this.#hint);
  }
}

export type Slots = Readonly<Record<Role, Slot>>;

export function createSlots(onChange: () => void): Slots {
  return {
    journal: new Slot("Journal", "audit.jsonl", onChange),
    checkpoint: new Slot("Checkpoint", "checkpoint, from the journal's folder", onChange),
    key: new Slot("Public key", "NAME.pub, from a source that you trust", onChange),
    seed: new Slot("Seed", "Optional: engagement-seed.json", onChange),
    since: new Slot("Earlier checkpoint", "Optional: a checkpoint, seed or receipt that you kept", onChange),
  };
}

/** Puts dropped files into their slots. Returns a sentence for each that it left out. */
export async function sortIntoSlots(files: readonly File[], slots: Slots): Promise<string[]> {
  const taken = new Set<Role>();
  const leftOut: string[] = [];
  for (const file of files) {
    const role = await roleOf(file);
    if (role === undefined) {
      leftOut.push(`${file.name} was left out: it is no journal, checkpoint, public key or seed.`);
    } else if (taken.has(role)) {
      leftOut.push(
        `${file.name} was left out: it is a second ${slots[role].label.toLowerCase()}. Use its Choose button.`,
      );
    } else {
      taken.add(role);
      slots[role].file = file;
    }
  }
  return leftOut;
}

/** By how a file begins, and else by its name, so that a damaged file still reaches the check that names its damage. */
async function roleOf(file: File): Promise<Role | undefined> {
  // A dropped folder cannot be read.
  const head = await file
    .slice(0, 512)
    .arrayBuffer()
    .catch(() => new ArrayBuffer(0));
  const start = decodeText(new Uint8Array(head)).text.trimStart();
  if (start.startsWith('{"seq":')) return "journal";
  if (/^\{\s*"(payload|signatures)/.test(start)) return "seed";
  if (/^\S+\+[\da-f]{8}\+/.test(start)) return "key";
  if (/^\S+\r?\n\d+\r?\n/.test(start) || file.name === "checkpoint") return "checkpoint";
  if (file.name.endsWith(".jsonl")) return "journal";
  if (file.name.endsWith(".pub")) return "key";
  return file.name.endsWith("seed.json") ? "seed" : undefined;
}

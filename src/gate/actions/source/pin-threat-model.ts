import * as z from "zod";
import type { Note } from "../../../engagement/finding.js";
import { applyRepinning, type Repinning } from "../../../engagement/repinning.js";
import type { SourceRoot, State } from "../../../engagement/state.js";
import { plural } from "../../../text.js";
import { defineAction } from "../../action.js";

export interface RepinObservation {
  /** Where the gate found the tree. */
  readonly source: SourceRoot;
  readonly files: { readonly added: number; readonly removed: number; readonly edited: number };
  readonly warnings: readonly string[];
  /** Null if the tree and the threat model are as they were pinned. */
  readonly repinning: Repinning | null;
}

/** The ids of the findings that a repin did each thing to. */
type Effects = Record<"moved" | "lost" | "proved_again", string[]>;

export interface RepinResult extends Effects, Pick<RepinObservation, "files" | "warnings"> {
  readonly changed: boolean;
  readonly specifier_hash: string;
  readonly reopened: { readonly finding: string; readonly reason: string }[];
}

export const pinThreatModel = defineAction({
  summary:
    "Pin the tree as it is now, and optionally a new threat model. Findings follow their code, rebuttals are proved again, and dismissals of changed code reopen.",
  input: z.strictObject({
    threat_model: z
      .looseObject({})
      .optional()
      .describe("Scope, sources, sinks and sanitizers. By default, those in force."),
  }),
  permitFirst: true,

  // The signed threat model is kept as evidence.
  record: ({ threat_model }) => ({ new_threat_model: threat_model !== undefined }),
  recorded: z.strictObject({ new_threat_model: z.boolean() }),

  basis: ({ findings, scans }) => `${findings.size} ${scans.sightings}`,

  observe: async ({ threat_model }, world): Promise<RepinObservation> =>
    (await import("../../observing/revision.js")).observeRevision(threat_model, world),

  facts: () => ({}),

  apply(state, { observed, seq, time }) {
    state.source = observed.source;
    if (observed.repinning) applyRepinning(state, observed.repinning, seq, time);
  },

  explain: ({ observed: { repinning } }) => [
    repinning
      ? `Pinned ${plural(repinning.pin.files, "file")} under the specifier hash ${repinning.pin.specifier_hash}.`
      : "The tree and the threat model are as they were pinned.",
  ],

  async reply({ seq, observed: { files, warnings, repinning } }, { state }): Promise<RepinResult> {
    const idsOf = (kind: Note["kind"]): string[] => notesAt(state, seq, kind).map(({ finding }) => finding);
    return {
      changed: repinning !== null,
      specifier_hash: repinning?.pin.specifier_hash ?? state.specifierHash,
      files,
      moved: idsOf("moved"),
      lost: idsOf("lost"),
      proved_again: idsOf("proved_again"),
      reopened: notesAt(state, seq, "reopened"),
      warnings,
    };
  },
});

function notesAt({ findings }: State, seq: number, kind: Note["kind"]): RepinResult["reopened"] {
  return [...findings.values()].flatMap(({ id, notes }) =>
    notes.filter((note) => note.seq === seq && note.kind === kind).map(({ text }) => ({ finding: id, reason: text })),
  );
}

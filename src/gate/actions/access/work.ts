import * as z from "zod";
import type { Obstacle } from "../../../analysis/results.js";
import { isClosed, waitingOf } from "../../../engagement/attention.js";
import type { Finding } from "../../../engagement/finding.js";
import { rankOf, SEVERITIES } from "../../../engagement/severity.js";
import { type Standing, standingOf } from "../../../engagement/standing.js";
import { defineAction } from "../../action.js";
import { findingId } from "../../fields.js";
import type { Pinned } from "../../observing/pinned.js";
import { attemptProof, type CitedWitness } from "../../observing/witnesses.js";
import { redactValues } from "../../secrets/redact.js";
import { findingNamed } from "../../steps/finding-facts.js";
import { type Moment, summarize, withheldBy } from "../../views/listing.js";
import { ShownSource } from "../../views/shown-source.js";
import { momentOf, numberOf } from "./findings.js";
import { forEachPolitely, pageFields, pageOf } from "./paging.js";
import { pathMatcher, pathPattern } from "./patterns.js";

interface Work {
  /** Whose work it is, unless the caller says otherwise. */
  readonly role: string;
  /** Whether a finding that is neither rebutted nor closed still needs it. */
  isDue(standing: Standing, finding: Finding, moment: Moment): boolean;
}

const WORK = {
  advocate: { role: "devils_advocate", isDue: ({ advocacy }) => advocacy === null },
  poc: { role: "poc_forge", isDue: ({ poc }) => poc === null },
  verify: { role: "verifier", isDue: ({ verdict }, { verification }) => verification?.verdict !== verdict },
  patch: { role: "patcher", isDue: ({ verdict }) => verdict === "verified" },
  review: { role: "reviewer", isDue: (_, finding, { state, time }) => waitingOf(state, finding, time) !== null },
  any: { role: "", isDue: () => true },
} satisfies Record<string, Work>;

const KINDS = Object.keys(WORK) as (keyof typeof WORK)[];

/** More than any finding's number, so that a position orders by severity first. */
const POSITIONS_PER_SEVERITY = 1e12;

export const nextFindings = defineAction({
  summary:
    "The next findings to work on, most severe first, each with its code, taint chains and provable witnesses. " +
    "A finding leaves the list once the work is recorded; use the cursor to pass over some.",
  readOnly: true,
  input: z.strictObject({
    work: z.enum(KINDS).optional().describe("What the findings wait for. By default, the work of your role."),
    path: pathPattern.optional(),
    ...pageFields(10, 100),
  }),
  facts: () => ({}),

  async reply({ time, facts }, world, input) {
    const work = input.work ?? KINDS.find((kind) => facts?.principal.roles.includes(WORK[kind].role)) ?? "any";
    const moment = await momentOf(world, time);
    const { state } = moment;
    const inPath = pathMatcher(input.path);
    const due: { finding: Finding; standing: Standing; position: number }[] = [];

    await forEachPolitely(state.findings.values(), (finding) => {
      const standing = standingOf(state, finding, time);
      if (isClosed(standing) || !WORK[work].isDue(standing, finding, moment)) return;
      if (!inPath(finding.location?.path ?? "")) return;
      const position = (SEVERITIES.length - rankOf(standing.severity)) * POSITIONS_PER_SEVERITY + numberOf(finding);
      due.push({ finding, standing, position });
    });
    due.sort((a, b) => a.position - b.position);

    const [page, next] = pageOf(due, input, ({ position }) => position);
    const pinned = await world.pinned();
    const source = new ShownSource(state);
    const findings = next.map(async ({ finding, standing }) => ({
      ...summarize(state, finding, time, withheldBy(moment, finding).length > 0),
      description: finding.description ?? null,
      code: await source.codeOf(finding, pinned.tree),
      taint_chains: standing.taintChains.map(({ id, weakness, hops }) => ({ id, weakness, hops })),
      ...(await provableWitnesses(finding, pinned)),
    }));
    return { work, ...page, findings: structuredClone(await Promise.all(findings)) };
  },
});

export const listWitnesses = defineAction({
  summary:
    "The witnesses that the gate can prove against a finding, ready for advocate_finding; or what stops a proof. " +
    "Without one, a rebuttal will be denied.",
  readOnly: true,
  input: z.strictObject({ finding: findingId }),

  facts(state, { input }) {
    findingNamed(state, input.finding);
    return {};
  },

  reply: async ({ input }, world) => provableWitnesses(findingNamed(world.state, input.finding), await world.pinned()),
});

export interface Provable {
  /** In the form that `advocate_finding` takes. Empty if the finding cannot be proved false. */
  readonly witnesses: readonly CitedWitness[];
  /** A sentence for each witness. */
  readonly why: readonly string[];
  readonly assumptions: readonly string[];
  readonly obstacle: Obstacle | null;
}

async function provableWitnesses(finding: Finding, pinned: Pinned): Promise<Provable> {
  const outcome = await attemptProof(finding, pinned);
  const witnesses = outcome.proven ? outcome.proof.witnesses : [];
  const provable: Provable = {
    witnesses: witnesses.map(({ why: _, ...witness }) => witness),
    why: witnesses.map(({ why }) => why),
    assumptions: outcome.proven ? outcome.proof.assumptions : [],
    obstacle: outcome.proven ? null : outcome.obstacle,
  };
  const [redacted = provable] = await redactValues([provable]);
  return redacted;
}

import { waitingOf } from "../engagement/attention.js";
import { formatLocation } from "../engagement/finding.js";
import { MARKS } from "../engagement/marks.js";
import type { State } from "../engagement/state.js";
import { storedFinding } from "../gate/views/detail.js";
import { type Group, othersIn } from "../gate/views/duplicates.js";
import { cardsOf } from "./cards.js";
import { type CodeLines, pinnedPlaceOf } from "./code.js";
import { type History, whoIs } from "./history.js";
import { type Ground, isWithheld, type SeedFinding, type WithheldFinding } from "./seed-finding.js";
import { type Card, type Detail, type Flag, inWords, type Row, type TaintPath } from "./view.js";

/** What a report adds to the seed's findings. */
export interface Sources {
  readonly state: State;
  readonly time: string;
  readonly history: History;
  readonly code: CodeLines;
  readonly established: ReadonlyMap<string, readonly Card[]>;
  /** Each finding's group of duplicates, itself included. */
  readonly duplicates: ReadonlyMap<string, Group>;
}

const MAX_PATHS = 3;
const MAX_DUPLICATES = 10;

export function rowOf(finding: SeedFinding, { history }: Sources): Row {
  const { id, title, severity, verdict, cwes, location, scanner, withheld, reviewed } = finding;
  const flags: [Flag, boolean | undefined][] = [
    ["withheld", withheld],
    ["unreviewed", !withheld && !reviewed],
    ["waiting", finding.waiting !== null],
    ["denied", history.timelines.get(id)?.some(({ outcome }) => outcome === "denied")],
  ];
  return {
    id,
    title,
    severity,
    verdict,
    place: location ? formatLocation(location) : "no location",
    cwes,
    foundBy: scanner?.tool ?? finding.stored.principal,
    rule: scanner?.rule ?? "",
    flags: flags.filter(([, holds]) => holds).map(([flag]) => flag),
  };
}

export function detailOf(
  finding: SeedFinding,
  { state, time, history, code, established, duplicates }: Sources,
): Detail {
  const { id, title, description } = finding;
  const place = pinnedPlaceOf(finding);
  return {
    description: description && description !== title ? description : undefined,
    withheld: isWithheld(finding) ? whyWithheld(finding) : undefined,
    cautions: cautionsOf(finding, state, time),
    code: place && code.excerpt(place),
    paths: pathsOf(finding, code),
    cards: [...cardsOf(finding, state, time, established.get(id) ?? []), ...duplicateCards(id, duplicates.get(id))],
    timeline: history.timelines.get(id) ?? [],
  };
}

function duplicateCards(id: string, group: Group | undefined): Card[] {
  const findings = group ? othersIn(group, id).slice(0, MAX_DUPLICATES) : [];
  return findings.length === 0 ? [] : [{ heading: "Same place and weakness", findings }];
}

export function whyWithheld({ grounds, reasons }: WithheldFinding): string {
  const sentences = grounds.length > 0 ? grounds.map(describeGround) : ["Neither a proof nor a person closed it."];
  return `${sentences.join(" ")} Policy: ${reasons.join(", ")}.`;
}

/** On whose word a finding is withheld, in a few words. */
export function authorityOf({ grounds: [ground], reasons }: WithheldFinding): string {
  if (!ground) return `Policy alone: ${reasons.join(", ")}`;
  if (ground.kind === "proof") return "Proved by the gate";
  return ground.kind === "review" ? `Reviewer ${whoIs(ground)}` : `Unproved word of ${ground.principal}`;
}

function describeGround(ground: Ground): string {
  const reason = ground.reason.replace(/[^.!?]$/, "$&.");
  if (ground.kind === "review") {
    const until = ground.expires ? `, until ${ground.expires}` : "";
    return `Closed as ${inWords(ground.outcome)} by ${whoIs(ground)}${until}: ${reason}`;
  }
  const proof = ground.kind === "proof" ? "a witness that the gate proved" : "no proof";
  return `Rebutted by ${ground.principal}, with ${proof}: ${reason}`;
}

function cautionsOf(finding: SeedFinding, state: State, time: string): string[] {
  const { id, marks, waiting, in_scope, verdict } = finding;
  const cautions: string[] = marks.map((code) => MARKS[code]);
  if (waiting)
    cautions.unshift(`Waiting for a person. ${waitingOf(state, storedFinding(state, id), time)?.message ?? ""}`);
  if (!in_scope && pinnedPlaceOf(finding)) cautions.push("It lies outside the scope of the threat model.");
  if (verdict === "fixed") cautions.push("A patch was proved to fix it. The pinned tree still has the fault.");
  return cautions;
}

function pathsOf({ taint_chains: chains, scanner }: SeedFinding, code: CodeLines): TaintPath[] {
  const traced = chains.slice(0, MAX_PATHS).map(({ id, weakness, hops }, index) => ({
    caption: `Taint path ${id} (${weakness})${chains.length > 1 ? `, ${index + 1} of ${chains.length}` : ""}`,
    steps: hops.map((hop) => ({ place: formatLocation(hop), note: hop.note, code: code.line(hop)?.trim() })),
  }));
  if (!scanner?.flow) return traced;
  // The scanner may have seen another revision, so no pinned code is put beside its steps.
  const steps = scanner.flow.map((step) => ({ place: formatLocation(step), note: step.note ?? "", code: undefined }));
  return [...traced, { caption: `Path as ${scanner.tool} reports it`, steps }];
}

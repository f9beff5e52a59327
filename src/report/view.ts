// What report.md and report.html show. Every string in it is plain text, and none of it is a stored format.
import type { Verdict } from "../engagement/judgements.js";
import type { Severity } from "../engagement/severity.js";

export type Pair = readonly [label: string, value: string];

export interface View {
  readonly overview: Overview;
  /** Those handed over before those withheld, the most severe first. Details are made when asked for, to save memory. */
  readonly findings: readonly { readonly row: Row; readonly detail: () => Detail }[];
}

export interface Overview {
  readonly engagement: string;
  readonly time: string;
  /** What ties the report to its journal and tree. */
  readonly provenance: readonly Pair[];
  readonly handedOver: number;
  readonly withheld: number;
  /** Of the findings handed over, most severe first. */
  readonly severities: readonly (readonly [Severity, number])[];
  /** Of all findings. */
  readonly verdicts: readonly (readonly [Verdict, number])[];
  /** On whose word findings were withheld. */
  readonly authorities: readonly (readonly [string, number])[];
  readonly unreviewed: number;
  readonly waiting: number;
  readonly denied: number;
  readonly denials: readonly Denials[];
  readonly limits: readonly { readonly message: string; readonly serious: boolean }[];
  readonly scans: readonly Scan[];
  readonly knowledge: readonly Card[];
  /** Each policy that decided something. Denials and events name them by their positions here. */
  readonly policies: readonly Policy[];
}

export interface Policy {
  readonly id: string;
  readonly sentence: string;
}

/** Denied attempts of one principal at one action for the same reasons. */
export interface Denials {
  readonly principal: string;
  readonly action: string;
  readonly policies: readonly number[];
  readonly count: number;
  readonly firstSeq: number;
}

export interface Scan {
  readonly name: string;
  readonly tools: readonly string[];
  readonly status: string;
  readonly results: number;
}

export type Flag = "withheld" | "unreviewed" | "waiting" | "denied";

/** As much of a finding as the list, the search and the filters need. */
export interface Row {
  readonly id: string;
  readonly title: string;
  readonly severity: Severity;
  readonly verdict: Verdict;
  readonly place: string;
  readonly cwes: readonly string[];
  readonly foundBy: string;
  readonly rule: string;
  readonly flags: readonly Flag[];
}

export interface Detail {
  readonly description: string | undefined;
  /** Why the finding is withheld, if it is. */
  readonly withheld: string | undefined;
  readonly cautions: readonly string[];
  readonly code: Excerpt | undefined;
  readonly paths: readonly TaintPath[];
  readonly cards: readonly Card[];
  readonly timeline: readonly Event[];
}

/** Numbered lines, of which `from` to `to` are the ones in question. */
export interface Excerpt {
  readonly first: number;
  readonly lines: readonly string[];
  readonly from: number;
  readonly to: number;
}

export interface TaintPath {
  readonly caption: string;
  readonly steps: readonly { readonly place: string; readonly note: string; readonly code: string | undefined }[];
}

export type Tone = "good" | "bad" | "doubt" | "plain";

/** One piece of evidence or one judgement: a citation, a witness, a run, a review. */
export interface Card {
  readonly heading: string;
  readonly badge?: { readonly text: string; readonly tone: Tone } | undefined;
  readonly text?: string | undefined;
  readonly facts?: readonly Pair[] | undefined;
  readonly quotes?: readonly Pair[] | undefined;
  /** The ids of findings that it is about. */
  readonly findings?: readonly string[] | undefined;
}

/** One decision of the gate about a finding. */
export interface Event {
  readonly seq: number;
  readonly time: string;
  readonly who: string;
  readonly what: string;
  readonly outcome: "allowed" | "denied" | "withheld";
  readonly policies: readonly number[];
  /** What the gate answered to a denial, or what the entry did to the finding in passing. */
  readonly why: string | undefined;
  /** How often it happened in a row. `seq` and `time` are those of the last. */
  readonly times: number;
}

/** The page keeps findings' details in blocks of this many, and parses a block only when it shows one of them. */
export const BLOCK_SIZE = 200;

/** `false_positive` as "false positive". */
export function inWords(name: string): string {
  return name.replaceAll("_", " ");
}

/** A journal's time, to the second. */
export function formatTime(time: string): string {
  return `${time.slice(0, 10)} ${time.slice(11, 19)} UTC`;
}

// Showing that every sink in some lines is harmless, in every context that the lines can run in.
import { judge } from "../contexts/judge.js";
import type { Objection } from "../contexts/judgement.js";
import type { Hit, Run } from "../interpreter/run.js";
import type { World } from "../interpreter/world.js";
import type { Expression, Fn, Module } from "../ir/ir.js";
import { spanOf, where } from "../ir/walk.js";
import { contentsOf, type Reason, type Value } from "../values/value.js";
import type { WeaknessClass } from "../weakness.js";
import { callersOf } from "./callers.js";
import type { Lines } from "./lines.js";
import { Stopped } from "./obstacle.js";

const MAX_RUNS = 200;
/** All runs together may spend this many allowances. */
const FULL_RUNS = 8;
const MAX_CALLER_DEPTH = 7;
const FILE_ASSUMPTION = "The files that these lines read and send hold no hostile markup.";

function reasonsIn(value: Value, depth = 0): Reason[] {
  const cells =
    depth < 2 ? value.options.flatMap((option) => (option.kind === "frozen" ? contentsOf(option.cell) : [])) : [];
  return [...value.reasons, ...cells.slice(0, 50).flatMap((inner) => reasonsIn(inner, depth + 1))];
}

export class Search {
  readonly hits: Hit[] = [];
  readonly reasons: Reason[] = [];
  readonly modules = new Set<Module>();
  readonly assumptions = new Set<string>();
  /** Whether the lines leave a text of outside data for other lines. */
  builds = false;
  readonly #world: World;
  readonly #lines: Lines;
  readonly #claimed: readonly WeaknessClass[];
  readonly #allowance: number;
  #runs = 0;
  #steps = 0;

  /** Throws `Stopped` unless all sinks that the lines reach are harmless. */
  constructor(world: World, lines: Lines, claimed: readonly WeaknessClass[], allowance: number) {
    this.#allowance = allowance;
    this.#world = world;
    this.#lines = lines;
    this.#claimed = claimed;
    for (const fn of lines.functions()) this.#clear(fn, new Map());
  }

  /** Runs `root` knowing nothing of its arguments. If that is not enough, runs each of its callers instead. */
  #clear(root: Fn, forced: ReadonlyMap<Expression, Fn>): void {
    if (++this.#runs > MAX_RUNS || this.#steps > FULL_RUNS * this.#allowance)
      throw new Stopped("budget", "there are too many callers to follow", spanOf(root));
    const { run, isExhausted } = this.#world.run(root, {
      allowance: this.#allowance,
      watches: this.#lines.overlap,
      followsOutput: this.#claimed.includes("xss"),
      forced,
    });
    this.#steps += run.stepsInCalls;
    if (isExhausted)
      throw new Stopped(
        "budget",
        `the code${root.name && ` of ${root.name}`} at ${where(spanOf(root))} is too long or too intricate to follow`,
        spanOf(root),
      );
    const [flaw] = run.doubts.filter(({ code }) => code !== "unknown-call");
    if (flaw) throw new Stopped(flaw.code, flaw.message, flaw.at);
    const verdicts = run.hits
      .filter(({ prepares }) => !(prepares && this.#lines.followsUses))
      .flatMap((hit) => this.#weigh(hit));
    const failed = verdicts.find(({ objections }) => objections.length > 0);
    const [objection] = failed?.objections ?? [];
    if (failed && objection) this.#ascend(root, forced, failed.hit, objection);
    else this.#accept(run, verdicts);
  }

  #weigh(hit: Hit) {
    const { judgement } = judge(hit);
    const isClaimed = this.#claimed.includes(hit.weakness);
    const isFile = ({ hole }: Objection): boolean =>
      hit.weakness === "xss" && !isClaimed && hole.marks.includes("file-content");
    // What a route returns is a page only if it is a string, and a query's rows or a library's response are not.
    const isOtherResult = ({ hole }: Objection): boolean =>
      hit.isImplied === true && !isClaimed && hole.taints.length === 0;
    if (judgement.objections.some(isFile)) judgement.assumptions.add(FILE_ASSUMPTION);
    const objections = judgement.objections.filter((objection) => !isFile(objection) && !isOtherResult(objection));
    const isBystander = objections.length === 0 && !isClaimed && (hit.isImplied || judgement.objections.length > 0);
    if (isBystander) for (const assumption of judgement.assumptions) this.assumptions.add(assumption);
    return isBystander ? [] : [{ hit, judgement, objections }];
  }

  #accept(run: Run, verdicts: readonly { hit: Hit; judgement: ReturnType<typeof judge>["judgement"] }[]): void {
    const [doubt] = run.doubts;
    if (doubt) throw new Stopped(doubt.code, doubt.message, doubt.at);
    for (const { hit, judgement } of verdicts) {
      const reasons = hit.operands
        .flatMap((operand) => reasonsIn(operand))
        .filter(({ weaknesses }) => weaknesses?.includes(hit.weakness) ?? true);
      const telling = reasons.filter(({ isIncidental }) => !isIncidental);
      const isGuarded = judgement.hasOutsideData || telling.some(({ type }) => type === "envelope");
      this.hits.push(hit);
      this.reasons.push(
        ...judgement.checks,
        ...telling,
        ...(isGuarded ? [] : reasons.filter(({ isIncidental }) => isIncidental)),
      );
      for (const assumption of judgement.assumptions) this.assumptions.add(assumption);
    }
    this.builds ||= run.builds;
    for (const module of run.modules) this.modules.add(module);
    for (const assumption of run.assumptions) this.assumptions.add(assumption);
  }

  #ascend(root: Fn, forced: ReadonlyMap<Expression, Fn>, hit: Hit, { hole, refusal }: Objection): void {
    const problem = `a value that reaches ${hit.name.replace(/^\*\./, "")} at ${where(hit.at)} ${refusal}: it is ${hole.why}`;
    const owners = hole.taints.flatMap(({ origin }) => origin.fn ?? []);
    const isOutside = hole.taints.some(({ origin }) => origin.kind === "source");
    if (isOutside || owners.length === 0) {
      throw Object.assign(new Stopped(isOutside ? "tainted" : "unknown-value", problem, hole.at), {
        isPrepared: hit.prepares === true,
      });
    }
    if (forced.size >= MAX_CALLER_DEPTH || [...forced.values()].includes(root))
      throw new Stopped("budget", `${problem}, and its callers are recursive or too deep to follow`, hole.at);
    let sites: readonly Expression[];
    try {
      const { creation } = root;
      if (creation?.parent?.kind === "call") sites = [creation.parent];
      else sites = !owners.includes(root) && creation ? [creation] : callersOf(this.#world, root);
    } catch (error) {
      throw error instanceof Stopped
        ? new Stopped(error.obstacle.code, `${problem}, and ${error.message}`, hole.at)
        : error;
    }
    this.assumptions.add("The tree holds every caller of a function that is not exported.");
    const hitsBefore = this.hits.length;
    for (const site of sites) this.#clear(site.at.fn, new Map([...forced, [site, root]]));
    if (this.hits.length === hitsBefore)
      throw new Stopped("unknown-value", `${problem}, and no call of it was reached`, hole.at);
  }
}

import type { Place } from "../../source/place.js";
import type { PinnedTree } from "../../source/tree.js";
import type { World } from "../interpreter/world.js";
import type { Module } from "../ir/ir.js";
import { placeOf } from "../ir/walk.js";
import type { Outcome, Proof, ProvenWitness, WitnessType } from "../results.js";
import type { Reason } from "../values/value.js";
import { PROVER_VERSION } from "../version.js";
import type { WeaknessClass } from "../weakness.js";
import { claimedBy, unanswered } from "./claims.js";
import { Lines } from "./lines.js";
import { Stopped } from "./obstacle.js";
import { Search } from "./search.js";

const MAX_WITNESSES = 40;
const MAX_QUOTE = 200;
const RANK: Readonly<Record<WitnessType, number>> = { constant_caller: 0, sanitizer: 1, envelope: 2, closed_set: 3 };

const ALWAYS_ASSUMED = [
  "The code that runs is the pinned code, and libraries do what findgate's tables say.",
  "Code outside the tree does not replace functions or change the tree's constants.",
];

export class Prover {
  readonly #world: World;
  readonly #tree: PinnedTree;
  readonly #allowance: number;
  readonly #modules: ReadonlyMap<string, Module>;

  /** `allowance` is the number of steps that one run may spend inside the functions that it calls. */
  constructor(world: World, tree: PinnedTree, allowance = 40_000) {
    this.#allowance = allowance;
    this.#world = world;
    this.#tree = tree;
    this.#modules = new Map(world.program.modules.map((module) => [module.path, module]));
  }

  prove(location: Place, cwes: readonly string[]): Outcome {
    try {
      const claimed = claimedBy(cwes);
      return { proven: true, proof: this.#write(this.#search(location, claimed, cwes), claimed) };
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      const message = `${error.message.charAt(0).toUpperCase()}${error.message.slice(1)}.`;
      return {
        proven: false,
        obstacle: { ...error.obstacle, message: /^\S+[./]/.test(error.message) ? `${error.message}.` : message },
      };
    }
  }

  #search(
    { path, start_line: line, end_line: endLine = line }: Place,
    claimed: readonly WeaknessClass[],
    cwes: readonly string[],
  ): Search {
    const pinned = this.#tree.find(path);
    const module = this.#modules.get(pinned?.link ?? pinned?.path ?? path);
    const blind = this.#world.program.blind.find((file) => file.path === (module?.path ?? path));
    if (blind) throw new Stopped("parse-error", `${path} cannot be relied on: ${blind.reason}`);
    if (!module)
      throw new Stopped("unsupported-language", `${path} is not a pinned JavaScript, TypeScript, Python or Java file`);
    const lines = new Lines(module, [{ line, endLine }]);
    const attempt = (watched: Lines): Search => {
      const search = new Search(this.#world, watched, claimed, this.#allowance);
      const missing = unanswered(
        claimed,
        search.hits.map(({ weakness }) => weakness),
      );
      if (missing)
        throw new Stopped(
          "no-sink",
          `no sink for "${missing}" was found in the finding's lines, so there is nothing to prove`,
        );
      if (
        cwes.includes("CWE-88") &&
        [...search.assumptions].some((assumption) => assumption.includes("leading dash"))
      ) {
        throw new Stopped("tainted", "an argument may start with a dash, and so be read as an option");
      }
      return search;
    };
    let search: Search;
    try {
      search = attempt(lines);
    } catch (error) {
      const mayOnlyBuild = error instanceof Stopped && (error.obstacle.code === "no-sink" || error.isPrepared);
      const uses = mayOnlyBuild ? lines.withUses(this.#world, false) : undefined;
      if (!uses) throw error;
      return attempt(uses);
    }
    // A harmless sink beside it says nothing about a query or a path that the lines put together.
    const uses = search.builds ? lines.withUses(this.#world, true) : undefined;
    return uses ? attempt(uses) : search;
  }

  #write({ hits, reasons, modules, assumptions }: Search, weaknesses: WeaknessClass[]): Proof {
    const ranked = reasons.toSorted(
      (a, b) => Number(a.isIncidental ?? false) - Number(b.isIncidental ?? false) || RANK[a.type] - RANK[b.type],
    );
    const witnesses = distinct(ranked, ({ type, at }) => `${type} ${at.fn.module.path} ${at.line} ${at.endLine}`)
      .slice(0, MAX_WITNESSES)
      .flatMap((reason) => this.#quote(reason));
    if (witnesses.length === 0)
      throw new Stopped("no-witness", "nothing dangerous was found to reach the sink, but no line is the reason why");
    const sinks = hits.map(({ name, at }) => ({ ...placeOf(at), note: name.replace(/^\*\./, "") }));
    const files = [...new Set([...modules, ...reasons.map(({ at }) => at.fn.module)])].map(({ path, sha256 }) => ({
      path,
      sha256,
    }));
    return {
      prover: PROVER_VERSION,
      weaknesses,
      sinks: distinct(sinks, (sink) => JSON.stringify(sink)),
      witnesses,
      files: files.sort((a, b) => (a.path < b.path ? -1 : 1)),
      assumptions: [...ALWAYS_ASSUMED, ...[...assumptions].sort()],
    };
  }

  #quote({ type, at, why }: Reason): ProvenWitness[] {
    const file = this.#tree.read(at.fn.module.path);
    if ("problem" in file)
      throw new Stopped("changed-file", `${at.fn.module.path} can no longer be read as it was pinned`);
    const quote = (
      file
        .lines(at.line, at.endLine)
        .split("\n")
        .find((line) => line.trim() !== "") ?? ""
    )
      .trim()
      .slice(0, MAX_QUOTE);
    return quote === ""
      ? []
      : [{ type, ...placeOf(at), quote: quote.isWellFormed() ? quote : quote.slice(0, -1), why }];
  }
}

function distinct<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Map<string, Item>();
  for (const item of items) if (!seen.has(keyOf(item))) seen.set(keyOf(item), item);
  return [...seen.values()];
}

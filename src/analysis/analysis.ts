import type { Place } from "../source/place.js";
import { scopeOf, type ThreatModel } from "../source/threat-model.js";
import type { PinnedTree } from "../source/tree.js";
import { World } from "./interpreter/world.js";
import { placeOf, spanOf } from "./ir/walk.js";
import { Catalog } from "./library/catalog.js";
import { loadProgram } from "./program/load.js";
import { Prover } from "./prover/prove.js";
import type { CodeMap, Outcome, TaintChain } from "./results.js";
import { type Tracing, trace } from "./tracer/trace.js";
import { WEAKNESSES } from "./weakness.js";

const QUICK_ALLOWANCE = 600;

/** The pinned tree, parsed once. Every answer depends on the tree and the threat model alone. */
export class Analysis {
  readonly #world: World;
  readonly #prover: Prover;
  readonly #quickProver: Prover;
  readonly #isInScope: (path: string) => boolean;
  #tracing: Tracing | undefined;

  private constructor(world: World, tree: PinnedTree, model: ThreatModel) {
    this.#world = world;
    this.#prover = new Prover(world, tree);
    this.#quickProver = new Prover(world, tree, QUICK_ALLOWANCE);
    this.#isInScope = scopeOf(model);
  }

  static async load(tree: PinnedTree, model: ThreatModel): Promise<Analysis> {
    return new Analysis(new World(await loadProgram(tree, new Catalog(model))), tree, model);
  }

  /** A chain for each sink in scope that outside data was seen to reach. That there is none proves nothing. */
  trace(): TaintChain[] {
    return this.#traced().chains;
  }

  /** Whether everything that can reach any sink in the finding's lines is harmless there, and why. */
  prove({ location, cwes }: { location: Place; cwes: readonly string[] }): Outcome {
    return this.#prover.prove(location, cwes);
  }

  map(): CodeMap {
    const { program, entries } = this.#world;
    const languages = [...new Set(program.modules.map(({ language }) => language))].sort().map((language) => {
      const modules = program.modules.filter((module) => module.language === language);
      const lines = modules.reduce((sum, { lineCount }) => sum + lineCount, 0);
      const functions = modules
        .flatMap((module) => module.functions)
        .filter(({ kind }) => ["function", "method", "constructor"].includes(kind));
      return { language, files: modules.length, lines, functions: functions.length };
    });
    return {
      languages,
      routes: [...entries.all.values()].map(({ at, method, pattern }) => ({
        ...placeOf(at),
        method,
        ...(pattern !== undefined && { pattern }),
      })),
      unparsed: program.blind.map(({ path, reason }) => ({ path, reason })),
      exhausted: this.#traced().exhausted.map((fn) => placeOf(spanOf(fn))),
    };
  }

  #traced(): Tracing {
    // The tracer knows less than the prover about shared variables and about single items of a list.
    const isFalse = ({ sink, weakness }: TaintChain): boolean =>
      this.#quickProver.prove(sink, [WEAKNESSES[weakness].cwe]).proven;
    this.#tracing ??= trace(this.#world, this.#isInScope, isFalse);
    return this.#tracing;
  }
}

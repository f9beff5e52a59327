import type { ThreatModelSpec } from "../../source/threat-model.js";
import { USUAL_CONTEXT } from "../contexts/judge.js";
import type { Dialect, Fn, Module } from "../ir/ir.js";
import { nameOf } from "../ir/walk.js";
import { COLLECTIONS } from "./collections.js";
import { JAVA } from "./java/index.js";
import { JAVASCRIPT } from "./javascript/index.js";
import { PYTHON } from "./python/index.js";
import type { Behaviour, Framework, Row, Table } from "./table.js";

const TABLES: Readonly<Record<Dialect["family"], Table>> = { javascript: JAVASCRIPT, python: PYTHON, java: JAVA };

const BUILT_IN_VALUES = ["string", "list", "set", "map", "record", "builder"];

function expand(pattern: string): string[] {
  const group = /\{([^{}]*)\}/.exec(pattern);
  if (!group) return [pattern];
  const [before, after] = [pattern.slice(0, group.index), pattern.slice(group.index + group[0].length)];
  return [...new Set((group[1] ?? "").split(",").flatMap((choice) => expand(before + choice + after)))];
}

function addTo(behaviours: Map<string, Behaviour>, name: string, behaviour: Behaviour): void {
  const known = behaviours.get(name);
  const sinks = known?.sinks && behaviour.sinks ? { sinks: [...known.sinks, ...behaviour.sinks] } : {};
  behaviours.set(name, { ...known, ...behaviour, ...sinks });
}

const BUILT_IN = (Object.keys(TABLES) as Dialect["family"][]).map((family) => {
  const behaviours = new Map<string, Behaviour>();
  for (const [names, behaviour] of [...TABLES[family].rows, ...COLLECTIONS[family]])
    for (const name of names.split(/\s+/).flatMap(expand)) addTo(behaviours, name, behaviour);
  return [family, behaviours] as const;
});

/** The threat model's entries, each under its qualified name, or under `file#name`. */
function declaredRows({ sources, sinks, sanitizers }: ThreatModelSpec): Row[] {
  const keyOf = (spec: { function: string; file?: string | undefined }): string =>
    spec.file
      ? `${spec.file.replaceAll("\\", "/").replace(/^\.\//, "")}#${spec.function}`
      : spec.function.replace(/^node:/, "").replaceAll("/", ".");
  return [
    ...sources.map(
      (spec): Row => [keyOf(spec), spec.parameters ? { taintedParameters: spec.parameters } : { source: "any" }],
    ),
    ...sinks.map(
      ({ weakness, ...spec }): Row => [
        keyOf(spec),
        { sinks: [{ weakness, context: USUAL_CONTEXT[weakness], operands: spec.arguments?.map(String) ?? ["all"] }] },
      ],
    ),
    ...sanitizers.map(
      ({ weakness, ...spec }): Row => [
        keyOf(spec),
        {
          sanitizer: {
            weaknesses: [weakness],
            marks: [spec.only_in_quotes ? `quoted:${weakness}` : `safe:${weakness}`],
          },
        },
      ],
    ),
  ];
}

/** Whether the call is a sink whatever its arguments, and hands nothing of them on. */
function consumes({ sinks, model }: Behaviour): boolean {
  const isAlwaysSink = sinks?.some(({ when, safeBecause, unless }) => !when && (!safeBecause || unless)) ?? false;
  return isAlwaysSink && model !== "identity" && model !== "parsed";
}

function sinkNamesIn(behaviours: ReadonlyMap<string, Behaviour>): Set<string> {
  const members = [...behaviours]
    .filter(([, behaviour]) => consumes(behaviour))
    .map(([name]) => name.replace(/^.*[.#]/, ""));
  const isBuiltIn = (member: string): boolean =>
    BUILT_IN_VALUES.some((holder) => behaviours.has(`${holder}.${member}`));
  return new Set(members.filter((member) => !isBuiltIn(member)));
}

/** What the built-in tables and the threat model say about functions. */
export class Catalog {
  readonly #behaviours = new Map<string, Map<string, Behaviour>>();
  readonly #declared = new Map<string, Behaviour>();
  readonly #sinkNames = new Map<string, Set<string>>();
  readonly #types = new Set<string>();

  constructor(model: ThreatModelSpec) {
    for (const [name, behaviour] of declaredRows(model))
      addTo(this.#declared, name, { ...behaviour, isDeclared: true });
    for (const [family, builtIn] of BUILT_IN) {
      const behaviours = new Map(builtIn);
      for (const [name, behaviour] of this.#declared) addTo(behaviours, name, behaviour);
      this.#behaviours.set(family, behaviours);
      this.#sinkNames.set(family, sinkNamesIn(behaviours));
    }
    for (const name of this.#behaviours.get("java")?.keys() ?? [])
      this.#types.add(/^(?:[a-z]\w*\.)+[A-Z]\w*/.exec(name)?.[0] ?? "");
  }

  find({ dialect }: Module, name: string): Behaviour | undefined {
    return this.#behaviours.get(dialect.family)?.get(name);
  }

  /** The first entry for a member of something that goes by these names, and the name that it stands under. */
  findMember(
    module: Module,
    holders: readonly string[],
    member: string,
  ): { name: string; behaviour: Behaviour } | undefined {
    for (const holder of holders) {
      const name = `${holder}.${member}`;
      const behaviour = this.find(module, name) ?? this.find(module, `${holder}.*`);
      if (behaviour) return { name, behaviour };
    }
    return undefined;
  }

  /** What the threat model says about a function of the tree. */
  declaredFor(fn: Fn): Behaviour | undefined {
    if (this.#declared.size === 0) return undefined;
    const assigned = fn.creation?.parent?.kind === "assign" ? nameOf(fn.creation.parent.target) : undefined;
    const name = fn.owner ? `${fn.owner.name}.${fn.name}` : fn.name || assigned;
    const qualified = fn.module.dialect.enforcesTypes
      ? `${fn.owner?.qualifiedName}.${fn.name}`
      : `${fn.module.path.replace(/\.py$/, "").replaceAll("/", ".")}.${name}`;
    return (
      this.#declared.get(`${fn.module.path}#${name}`) ??
      this.#declared.get(qualified) ??
      (fn.owner && this.#declared.get(`*.${fn.name}`))
    );
  }

  /** Whether some sink goes by this name, whatever it is a member of, and no method of a built-in value does. */
  isSinkName({ dialect }: Module, member: string): boolean {
    return this.#sinkNames.get(dialect.family)?.has(member) ?? false;
  }

  /** Whether a wildcard import could bring in this Java type. */
  knowsType(qualifiedName: string): boolean {
    return this.#types.has(qualifiedName.replace(/^jakarta\./, "javax."));
  }

  framework({ dialect }: Module): Framework {
    return TABLES[dialect.family].framework;
  }
}

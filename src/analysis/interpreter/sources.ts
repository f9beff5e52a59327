// Where outside data comes from: the members of a request, and the parameters of an entry point.

import type { Expression, Fn, Parameter, Span } from "../ir/ir.js";
import { nameOf } from "../ir/walk.js";
import type { Behaviour } from "../library/table.js";
import { isFixed, uniteTaints } from "../values/blur.js";
import { mapHoles, textsOf, textValue } from "../values/text.js";
import { constant, type Taint, unknown, type Value } from "../values/value.js";
import { hostOf, opaque } from "./conversions.js";
import { envelope } from "./guards.js";
import { sanitize } from "./models/sanitize.js";
import type { Run } from "./run.js";

function describe(site: Expression): string {
  const target = site.kind === "call" ? site.callee : site;
  const holder = target.kind === "member" ? nameOf(target.object) : undefined;
  return `${holder ? `${holder}.` : ""}${nameOf(target) ?? "a request"}${site.kind === "call" ? "()" : ""}`;
}

export function sourceValue(run: Run, { source, returns }: Behaviour, site: Expression): Value {
  const name = describe(site);
  const origin = run.world.origin(site, "source", site.at, `outside data enters through ${name}`);
  return unknown(`outside data from ${name}`, site.at, {
    type: source,
    library: returns,
    taints: [{ origin, trail: undefined }],
  });
}

/** The value of a library's function or member, marked for the tracer if the tables say that it is local data. */
export function markLocal(run: Run, value: Value, name: string | undefined, at: Span): Value {
  if (name === undefined || run.options.watches || !run.world.program.catalog.find(at.fn.module, name)?.isLocal)
    return value;
  const note = `local data enters through ${name.replace("*.", "")}`;
  const origin = run.world.origin(`${at.fn.module.path} ${at.line} ${name}`, "local", at, note);
  return mapHoles(value, (hole) =>
    isFixed(hole) ? hole : { ...hole, taints: uniteTaints(hole.taints, [{ origin, trail: undefined }]) },
  );
}

/** What reading a library's member gives, if the tables say more than its name. */
export function readProperty(
  run: Run,
  name: string,
  behaviour: Behaviour,
  receiver: Value,
  site: Expression,
): Value | undefined {
  const { at } = site;
  if (behaviour.source) return sourceValue(run, behaviour, site);
  if (behaviour.constant !== undefined) return constant(behaviour.constant);
  if (behaviour.isFixed) return unknown(name, at, { type: "string", marks: ["fixed"] });
  if (!/^(Url|Path|Context|Request|\*|flask|quart|bottle)\./.test(name) || behaviour.sinks) return undefined;
  if (behaviour.model === "host" || behaviour.model === "loose-host") return hostOf(receiver, behaviour.model, at);
  if (name === "Path.parents")
    return {
      ...opaque(run, "the folders above a path", [receiver], at),
      derivation: { how: "parents", from: receiver },
    };
  if (name === "Url.href") return textValue(textsOf(receiver, at), receiver.reasons);
  if (behaviour.sanitizer && name.startsWith("Path.")) return sanitize(run, name, behaviour.sanitizer, receiver, at);
  const { returns, model } = behaviour;
  if (returns === undefined || (model !== undefined && model !== "text")) return undefined;
  const taints = run.heap.taintsIn(receiver, at);
  const isLiteral = model === "text" && textsOf(receiver, at).flat().every(isFixed);
  return unknown(describe(site), at, { library: returns, taints, marks: isLiteral ? ["fixed"] : [] });
}

export function parameterTaint(run: Run, { variable }: Parameter): Taint {
  return {
    origin: run.world.origin(variable, "parameter", variable.at, variable.name || "a parameter", variable.owner),
    trail: undefined,
  };
}

/** A parameter of a function whose caller is not part of the run. */
export function unknownParameter(run: Run, fn: Fn, parameter: Parameter, position: number): Value {
  const { name, at } = parameter.variable;
  const supplied = run.world.entries.supplied(fn, parameter, position);
  const why = `the parameter ${name || position + 1} of ${fn.name || "a function"}`;
  const taints = [parameterTaint(run, parameter)];
  if (!supplied) return unknown(why, at, { taints });
  if ("library" in supplied) return unknown(why, at, { library: supplied.library, isGuess: true, taints });
  if ("converted" in supplied)
    return unknown(why, at, {
      type: "number",
      checks: [envelope({ ...at, line: Math.min(at.line, fn.line - 1) }, "The route admits only a number.")],
    });
  const origin = run.world.origin(
    `${fn.module.path} ${at.line} ${position}`,
    "source",
    at,
    `outside data enters through ${why}`,
  );
  return unknown(`outside data in ${why}`, at, {
    type: supplied.source,
    taints: [...taints, { origin, trail: undefined }],
  });
}

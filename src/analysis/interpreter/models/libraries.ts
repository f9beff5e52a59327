// Particular libraries: responses, markup, HTTP clients, settings and wrappers of functions.
import type { Call, Expression } from "../../ir/ir.js";
import { ESCAPES_HTML, encodesUrl } from "../../library/sanitizers.js";
import { isFixed } from "../../values/blur.js";
import { charactersOf } from "../../values/characters.js";
import { anyOf } from "../../values/join.js";
import { blurValue, holesOf, mapHoles, textsOf, textValue } from "../../values/text.js";
import {
  cellOf,
  constant,
  contentsOf,
  isString,
  knownString,
  NOTHING,
  type Option,
  oneOf,
  unknown,
  type Value,
  withMarks,
} from "../../values/value.js";
import { withEntry } from "../heap.js";
import { lookUp } from "../members.js";
import { declareContentType, selectOperands } from "../sinks.js";
import { FORMAT_MODELS } from "./formats.js";
import type { Invocation, Model } from "./model.js";
import { PATH_MODELS } from "./paths.js";
import { sanitize } from "./sanitize.js";
import { computed } from "./strings.js";

const ABOUT_HEADERS = /^(headers|cookies|status|status_code|set_cookie|delete_cookie)$/;

/** Whether the result of the call, at once or from a variable of its own function, is used only in such ways. */
function isOnlyUsed(call: Call, isHarmless: (use: Expression) => boolean): boolean {
  const { parent, at } = call;
  const variable = parent?.kind === "assign" && parent.target.kind === "variable" ? parent.target.variable : undefined;
  if (!variable) return isHarmless(call);
  const isLocal = variable.owner === at.fn && !variable.isCaptured && variable.publicNames.length === 0;
  return isLocal && parent?.kind === "assign" && parent.parent?.kind === "evaluate" && variable.reads.every(isHarmless);
}

function libraryOf(option: Option): string | undefined {
  return option.kind === "unknown" || option.kind === "text" ? option.library : undefined;
}

function isLibraryFunction(value: Value | undefined): value is Value {
  return value?.options.every((option) => option.kind === "unknown" && option.library !== undefined) ?? false;
}

/** A response stands for its body, so that the line that returns it can be judged too. */
const response: Model = ({ run, name, call, args: [given = NOTHING], named, at }) => {
  // In a finding's own lines the body is judged where it is given.
  if (run.isWatched(at)) return unknown("a response", at, { marks: ["not-html"] });
  const parts = given.options.map((option) => {
    const cell = run.heap.cell(option);
    return (
      (name.endsWith("make_response") && cell?.shape === "tuple" && cell.items[0]) || oneOf([option], given.reasons)
    );
  });
  const body = anyOf(parts);
  const keepsBody = isOnlyUsed(
    call,
    ({ parent }) => parent?.kind === "return" || (parent?.kind === "member" && ABOUT_HEADERS.test(parent.name)),
  );
  const isText = body.options.length > 0 && body.options.every(isString);
  return keepsBody && isText && named.size === 0 ? textValue(textsOf(body, at), body.reasons, "Reply") : undefined;
};

/** These escapers let through what was declared to be markup already. */
function escapeUnlessMarkup({ run, name, at }: Invocation, value: Value): Value {
  const isMarkup = (option: Option): boolean => libraryOf(option) === "Markup";
  const plain = oneOf(
    value.options.filter((option) => !isMarkup(option)),
    value.reasons,
  );
  if (!plain.options.every(isString))
    run.assumptions.add("Code that was not followed marks no outside data as safe markup.");
  const escaped = plain.options.length > 0 ? sanitize(run, name, ESCAPES_HTML.sanitizer, plain, at) : NOTHING;
  return anyOf([escaped, oneOf(value.options.filter(isMarkup), value.reasons)]);
}

const escapingFormat: Model = (invocation) => {
  const { receiver, args, named } = invocation;
  const [pattern = NOTHING, ...values] = receiver.options.length > 0 ? [receiver, ...args] : args;
  const { run, at } = invocation;
  return FORMAT_MODELS["brace-format"]({
    ...invocation,
    receiver: textValue(textsOf(run.heap.snapshot(pattern, at), at), pattern.reasons),
    args: values.map((value) => escapeUnlessMarkup(invocation, value)),
    named: new Map([...named].map(([name, value]) => [name, escapeUnlessMarkup(invocation, value)])),
  });
};

/** Python's `configparser` ignores the case of an option, but not that of a section. */
function settingNamed({ args, named }: Invocation, count: number): Value | undefined {
  const [section, option] = args.map(knownString);
  const isPlain = section !== undefined && option !== undefined && args.length === count && named.size === 0;
  return isPlain && /^[ -~]*$/.test(option) ? constant(`${section}\n${option.toLowerCase()}`) : undefined;
}

const SETTINGS_MODELS = {
  "new-settings": ({ run, call, args, named }) => {
    const isCalledOn = ({ parent }: Expression): boolean =>
      parent?.kind === "member" && parent.parent?.kind === "call" && parent.parent.callee === parent;
    return args.length + named.size === 0 && isOnlyUsed(call, isCalledOn)
      ? run.heap.allocate(cellOf("map", { library: "Settings" }))
      : undefined;
  },
  "put-setting": (invocation) => {
    const { run, receiver, args, at } = invocation;
    const [key, value] = [settingNamed(invocation, 3), args[2]];
    if (!key || !value) return undefined;
    for (const option of receiver.options)
      run.heap.update(option, at, [value], (cell) => withEntry(cell, key, value, at));
    return constant(null);
  },
  "get-setting": (invocation) => {
    const { run, receiver, at } = invocation;
    const key = settingNamed(invocation, 2);
    const cell = receiver.options[0] && run.heap.cell(receiver.options[0]);
    if (!key || !cell) return undefined;
    // A missing option is sought among the defaults, and "%(name)s" stands for the value of another.
    const other = computed(invocation, [...contentsOf(cell), unknown("another setting", at)]);
    const found = lookUp(run, cell, key, other, at);
    const mayRefer = (blurValue(run.heap.snapshot(found, at), at).characters & charactersOf("%")) !== 0n;
    return mayRefer ? anyOf([found, other]) : found;
  },
} satisfies Record<string, Model>;

export const LIBRARY_MODELS = {
  ...SETTINGS_MODELS,
  /** Data of any shape that is made of its arguments. */
  parsed: ({ run, name, args, named, at }) =>
    unknown(`the result of ${name}`, at, { taints: run.heap.taintsIn(anyOf([...args, ...named.values()]), at) }),
  /** A wrapper changes how a function of the tree returns its result, but a library's sink stays a sink. */
  promisified: ({ args: [wrapped] }) => (isLibraryFunction(wrapped) ? wrapped : undefined),
  bound: ({ receiver, args }) => (args.length === 1 && isLibraryFunction(receiver) ? receiver : undefined),
  prints: ({ run, named, at }) => {
    const file = named.get("file");
    if (file) run.heap.escape(file, at);
    return constant(null);
  },
  response,
  "wraps-page": ({ args: [inner] }) =>
    inner?.options.every((option) => libraryOf(option) === "Page") ? inner : undefined,
  "sets-header": (invocation) => {
    declareContentType(invocation);
    return invocation.receiver;
  },
  "escapes-markup": (invocation) => {
    const [value, more] = invocation.args;
    return value && !more ? escapeUnlessMarkup(invocation, value) : undefined;
  },
  /** Python's `quote` and `quote_plus`, which leave the characters of `safe` as they are. */
  "quotes-url": ({ run, name, args: [value, given, more], named, at }) => {
    const isPlus = name.endsWith("_plus");
    const safe = knownString(given ?? named.get("safe") ?? constant(isPlus ? "" : "/"));
    if (!value || more || safe === undefined || named.size > Number(named.has("safe"))) return undefined;
    return sanitize(run, name, encodesUrl(`~${isPlus ? "+" : ""}${safe}`).sanitizer, value, at);
  },
  "escaping-format": escapingFormat,
  /** An HTTP client. Its requests go where they say, unless it was given an address that is not known. */
  client: (invocation) => {
    const { run, behaviour, at } = invocation;
    const addresses = selectOperands(invocation, behaviour.sinks?.[0]?.operands ?? []);
    const isKnown = addresses.every((address) => holesOf(run.heap.snapshot(address, at)).every(isFixed));
    return unknown("an HTTP client", at, { library: isKnown ? "Client" : "DirectedClient" });
  },
  /** With a path of the program's own, all that is taken from the base is its host, which is mostly the site's. */
  "resolve-url": (invocation) => {
    const { run, args, at } = invocation;
    const url = PATH_MODELS["parse-url"](invocation);
    const paths = args.length === 2 && args[0] ? textsOf(run.heap.snapshot(args[0], at), at) : [[]];
    const isLocal = paths.every(
      ([start, next]) => typeof start === "string" && (/^\/\w/.test(start) || (start === "/" && !next)),
    );
    return url && isLocal
      ? mapHoles(url, (hole) => ({ ...hole, marks: withMarks(hole.marks, "loose:redirect") }))
      : url;
  },
} satisfies Record<string, Model>;

// File paths and URLs: how they are put together, and the guards that keep them in bounds.

import { posix } from "node:path";
import type { Span } from "../../ir/ir.js";
import { isUrlEdited } from "../../program/edits.js";
import { blur, isFixed } from "../../values/blur.js";
import { ANY_CHARACTER, charactersOf } from "../../values/characters.js";
import { anyOf } from "../../values/join.js";
import {
  append,
  blurValue,
  holesOf,
  mapHoles,
  product,
  reasonsOf,
  textOption,
  textsOf,
  textValue,
} from "../../values/text.js";
import {
  constant,
  constantsOf,
  isString,
  knownString,
  NONE,
  NOTHING,
  oneOf,
  type Part,
  type Parts,
  type Unknown,
  unknownOption,
  type Value,
  withMarks,
} from "../../values/value.js";
import { hostOf, opaque } from "../conversions.js";
import { assume, envelope, looselyChecked, marked, type Narrowed, narrow, verdict } from "../guards.js";
import { isExact } from "../heap.js";
import { elementOf } from "../members.js";
import type { Run } from "../run.js";
import { type Invocation, type Model, operandsOf } from "./model.js";
import { sanitize } from "./sanitize.js";

const SEPARATORS = charactersOf("/\\");

function mayBeRooted([first, ...rest]: Parts): boolean {
  if (typeof first !== "object") return first !== undefined && /^[/\\]/.test(first);
  const hole = first.kind === "choice" ? first.blurred : first;
  if ((hole.characters & SEPARATORS) !== 0n && !hole.marks.includes("relative")) return true;
  const mayBeEmpty = hole.type !== "number" && !hole.marks.includes("non-empty");
  return mayBeEmpty && mayBeRooted(rest);
}

/** With `restarts`, an absolute segment discards all before it. */
export function joinPaths(run: Run, segments: readonly Value[], at: Span, restarts: boolean, library?: string): Value {
  const texts = segments.reduce<Parts[] | undefined>((heads, segment) => {
    const tails = textsOf(run.heap.snapshot(segment, at), at);
    if (!heads) return tails;
    return [
      ...product(
        heads.map((head) => append(head, ["/"], at)),
        tails,
        at,
      ),
      ...(restarts ? tails.filter(mayBeRooted) : []),
    ];
  }, undefined);
  return textValue(texts ?? [["."]], reasonsOf(segments), library);
}

/** The shape is kept, as it says no less than the resolved path does. The `normalized` part tells guards what it is. */
function normalized(path: Value, at: Span): Value {
  const stamp = unknownOption("", at, { type: "string", characters: 0n, marks: ["fixed", "normalized"] });
  return textValue(
    textsOf(path, at).map((parts) => [...parts, stamp]),
    path.reasons,
  );
}

function isNormalized(value: Value): boolean {
  const hasMark = (part: Part | undefined): boolean =>
    typeof part === "object" && part.kind === "unknown" && part.marks.includes("normalized");
  return (
    value.options.length > 0 &&
    value.options.every((option) =>
      hasMark(option.kind === "text" ? option.parts.at(-1) : option.kind === "unknown" ? option : undefined),
    )
  );
}

function contained(run: Run, path: Value, at: Span): Narrowed {
  const reason = envelope(at, "This test keeps the resolved path inside a fixed folder.", { weaknesses: ["path"] });
  const { derivation } = path;
  const from =
    derivation?.how === "same-file" || derivation?.how === "text"
      ? contained(run, run.state.current(derivation.from), at)
      : [];
  return [...marked(run, path, reason, "contained").slice(0, 1), ...from];
}

/** A folder that the program chose, and that is not the root, below which everything lies. */
function isChosenFolder(run: Run, folder: Value, at: Span): boolean {
  const frozen = run.heap.snapshot(folder, at);
  const isNamed = (parts: Parts): boolean =>
    parts.some((part) =>
      typeof part === "string" ? /[^/\\.:]/.test(part) : part.kind === "unknown" && part.characters !== 0n,
    );
  const resolved = (parts: Parts): Parts =>
    parts.map((part, index) => (index === 0 && typeof part === "string" ? posix.normalize(part) : part));
  return holesOf(frozen).every(isFixed) && textsOf(frozen, at).map(resolved).every(isNamed);
}

/** The path, known to lie in the folder when compared segment by segment. */
export function below(run: Run, path: Value, folder: Value, at: Span): Narrowed {
  return isNormalized(path) && isChosenFolder(run, folder, at) ? contained(run, path, at) : [];
}

function isBelow({ run, receiver, args: [folder = NOTHING], at }: Invocation): Narrowed {
  return below(run, receiver, folder, at);
}

const startsWith: Model = ({ run, receiver, args, at }) => {
  const [given] = args;
  if (!given || args.length > 1) return undefined;
  const prefix = given.options.every((option) => run.heap.cell(option)?.shape === "tuple")
    ? elementOf(run, given, at)
    : given;
  const [known, text] = [knownString(receiver), knownString(prefix)];
  if (known !== undefined && text !== undefined) return constant(known.startsWith(text), reasonsOf([receiver, prefix]));
  const { derivation } = receiver;
  if (derivation?.how === "relative-path" && text === "..") {
    // On Windows, the way to another drive is an absolute path.
    run.assumptions.add("The files lie on one drive.");
    return verdict([], contained(run, run.state.current(derivation.from), at));
  }
  const texts = textsOf(run.heap.snapshot(prefix, at), at);
  // Without the separator, "/srv/files" also admits "/srv/files-private".
  const endsInSeparator = texts.every((parts) => {
    const last = parts.at(-1);
    return typeof last === "string" && /[/\\]$/.test(last);
  });
  if (isNormalized(receiver))
    return verdict(endsInSeparator && isChosenFolder(run, prefix, at) ? contained(run, receiver, at) : [], []);
  const prefixes = constantsOf(prefix)?.map(({ value }) => String(value));
  if (!prefixes) return verdict([], []);
  const reason = envelope(at, "This test demands a fixed beginning.", { weaknesses: ["ssrf", "redirect"] });
  const isUnshaped = receiver.options.every(
    (option) => option.kind !== "text" && (option.kind !== "unknown" || option.characters === ANY_CHARACTER),
  );
  const begun = isUnshaped
    ? narrow(run, receiver, reason, (hole) =>
        hole.library
          ? hole
          : prefixes.map((start) =>
              textOption(
                append(
                  [start],
                  [
                    {
                      ...hole,
                      type: "string",
                      marks: withMarks(
                        hole.marks.filter((mark) => mark === "no-parent" || mark.startsWith("loose:")),
                        "after-prefix",
                      ),
                    },
                  ],
                  at,
                ),
              ),
            ),
      )
    : [];
  if (text === "/")
    return verdict(
      begun,
      marked(
        run,
        receiver,
        envelope(at, "This test rules out an absolute path.", { weaknesses: ["path"] }),
        "relative",
      ),
    );
  return verdict(begun, text === "//" ? looselyChecked(run, receiver, at, "redirect") : []);
};

const parseUrl: Model = ({ run, call, args, at }) => {
  const [first, second] = args;
  if (!first || (at.fn.module.dialect.prototypes && isUrlEdited(run.world.program, call))) return undefined;
  if (!second) {
    const texts = textsOf(run.heap.snapshot(first, at), at);
    // Whatever opens a `file:` URL decodes it first.
    const isFile = texts.some(([start]) => typeof start === "string" && /^file:/i.test(start));
    const decoded = (hole: Unknown): Unknown =>
      isFile && !isFixed(hole) && hole.characters & charactersOf("%")
        ? { ...hole, characters: ANY_CHARACTER, marks: NONE, identity: undefined }
        : hole;
    return { ...mapHoles(textValue(texts, first.reasons), decoded), derivation: { how: "text", from: first } };
  }
  const whole = blur(["", ...args.map((value) => blurValue(run.heap.snapshot(value, at), at))], at);
  return oneOf([{ ...whole, characters: ANY_CHARACTER }], isFixed(whole) ? reasonsOf(args) : NONE);
};

export const PATH_MODELS = {
  "join-paths": (invocation) => {
    const joined = joinPaths(invocation.run, operandsOf(invocation), invocation.at, false);
    return invocation.at.fn.module.dialect.prototypes ? normalized(joined, invocation.at) : joined;
  },
  "join-rooted-paths": (invocation) => joinPaths(invocation.run, operandsOf(invocation), invocation.at, true),
  "resolve-path": (invocation) => {
    const { run, at } = invocation;
    const operands = operandsOf(invocation);
    const [only] = operands;
    const resolved = normalized(joinPaths(run, operands, at, true), at);
    // A real path that is inside the folder shows that the path it was resolved from leads there too.
    const isSameFile = only && operands.length === 1 && /Canonical|realpath|^Path\./.test(invocation.name);
    return isSameFile ? { ...resolved, derivation: { how: "same-file", from: only } } : resolved;
  },
  "normalize-path": (invocation) =>
    normalized(invocation.run.heap.snapshot(operandsOf(invocation)[0] ?? NOTHING, invocation.at), invocation.at),
  "relative-path": ({ run, args: [folder = NOTHING, path = NOTHING], at }) => {
    const result = oneOf([
      { ...blur(["", blurValue(run.heap.snapshot(path, at), at)], at), characters: ANY_CHARACTER, marks: NONE },
    ]);
    return isChosenFolder(run, folder, at) ? { ...result, derivation: { how: "relative-path", from: path } } : result;
  },
  "is-absolute": ({ run, args: [path = NOTHING], at }) =>
    verdict(
      [],
      path.options.every(isString)
        ? marked(run, path, envelope(at, "This test rules out an absolute path.", { weaknesses: ["path"] }), "relative")
        : [],
    ),
  /** Comparing its result with a folder is a test of the one path that is not fixed. */
  "common-path": ({ run, args: [list], at }) => {
    const paths = list?.options.length === 1 && list.options[0] ? run.heap.cell(list.options[0]) : undefined;
    const from = paths && isExact(paths) ? paths.items.find((path) => !holesOf(path).every(isFixed)) : undefined;
    return from && { ...opaque(run, "a common path", [from], at), derivation: { how: "common-path", from } };
  },
  "join-inside": ({ run, name, args: [folder, ...segments], at }) =>
    folder && segments.length > 0 && isChosenFolder(run, folder, at)
      ? sanitize(run, name, { weaknesses: ["path"], marks: ["contained"] }, anyOf(segments), at)
      : undefined,
  "is-on-listed-host": ({ run, args: [url, given], named, at }) => {
    const hosts = given ?? named.get("allowed_hosts");
    if (!url || !hosts) return undefined;
    const reason = envelope(at, "This test lets only listed hosts pass.", { weaknesses: ["redirect"] });
    const isListed = holesOf(run.heap.snapshot(hosts, at)).every(isFixed);
    return verdict(isListed ? marked(run, url, reason, "allowed-host") : looselyChecked(run, url, at, "redirect"), []);
  },
  "is-below": (invocation) => verdict(isBelow(invocation), []),
  "demand-below": (invocation) => {
    assume(invocation.run.state, isBelow(invocation));
    return oneOf([
      { ...blurValue(invocation.receiver, invocation.at), marks: NONE, library: "Path", identity: undefined },
    ]);
  },
  "starts-with": startsWith,
  "parse-url": parseUrl,
  host: ({ receiver, at }) => hostOf(receiver, "host", at),
  "client-host": ({ receiver, at }) => hostOf(receiver, "client-host", at),
  "loose-host": ({ receiver, at }) => hostOf(receiver, "loose-host", at),
  "site-url": ({ run, args, named, at }) => {
    if (knownString(args[0]) === undefined || [...named.keys()].some((name) => name.startsWith("_"))) return undefined;
    const taints = [...args, ...named.values()].flatMap((value) => run.heap.taintsIn(value, at));
    const checks = [
      {
        type: "sanitizer",
        at,
        why: "The address is built from a route of this site.",
        weaknesses: ["redirect"],
      } as const,
    ];
    return oneOf([
      unknownOption("an address on this site", at, {
        type: "string",
        marks: ["safe:redirect"],
        characters: ANY_CHARACTER & ~charactersOf('<>"'),
        taints,
        checks,
      }),
    ]);
  },
} satisfies Record<string, Model>;

import { isRecord } from "../../json.js";
import type { KnownSecrets } from "./known.js";
import { isPlaceholder, isSensitiveName, looksGenerated } from "./literals.js";
import { isSecretFinding } from "./secret-rules.js";
import { blank, REDACTED } from "./spans.js";
import { AS_KEY, mapStrings } from "./walk.js";

type Json = Record<string, unknown>;

/** Keys whose strings hold a log together. A password that happens to equal a rule's id must not break it. */
const STRUCTURAL_KEY =
  /^(?:uri|uriBaseId|id|ruleId|guid|level|kind|status|baselineState|version|\$schema|tags|name|cwes?)$/;
/** Where tools put the matched text in a result's property bag. */
const MATCH_KEY = /^(?:match(?:ed|es)?(?:_?(?:text|string))?|raw\w*|secret\w*|value|lines?|code|snippet|evidence)$/i;
const LABELLED_MATCH = /^((?:Match|Secret|Raw(?: result)?|Value|Line): *)(\S.*)$/gm;
const BANDIT_MESSAGE = /^(Possible hardcoded password: ')(.+)(?='$)/s;
const QUOTED = /(?<!\w)(["'`])((?:(?!\1)[^\\\n]|\\.){1,4096})(?=\1)./g;

export function isFreeText(key: string): boolean {
  return key !== AS_KEY && !STRUCTURAL_KEY.test(key);
}

function records(value: unknown): Json[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

function member(value: unknown, ...path: string[]): unknown {
  return path.reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), value);
}

/** The log without what its secret-detection rules matched, which is added to `known`. */
export function blankSecretResults(log: unknown, known: KnownSecrets): unknown {
  if (!isRecord(log) || !Array.isArray(log.runs)) return log;
  const runs = log.runs.map((run: unknown) => {
    if (!isRecord(run) || !Array.isArray(run.results)) return run;
    const reportsSecret = secretResultTest(run);
    const results = run.results.map((result: unknown) =>
      isRecord(result) && reportsSecret(result) ? blankResult(result, known) : result,
    );
    return { ...run, results };
  });
  // Embedded bytes cannot be read for secrets, and nothing here needs them.
  return mapStrings({ ...log, runs }, (text, key) => (key === "binary" ? btoa(REDACTED) : text));
}

/** A result can name its rule in several ways, which can disagree. It is enough that one names a secret rule. */
function secretResultTest(run: Json): (result: Json) => boolean {
  const tool = String(member(run, "tool", "driver", "name"));
  const components = records([member(run, "tool", "driver"), ...records(member(run, "tool", "extensions"))]);
  const names = new Set<unknown>();
  const indexes = components.map((component) => {
    const rules: unknown[] = Array.isArray(component.rules) ? component.rules : [];
    return rules.map((rule) => {
      const isSecret = isRecord(rule) && describesSecret(rule, [rule.id, rule.name], tool);
      if (isSecret) names.add(rule.id).add(rule.guid);
      return isSecret;
    });
  });
  names.delete(undefined);

  return (result) => {
    const ids = [result.ruleId, member(result, "rule", "id"), member(result, "rule", "guid")];
    const extension = member(result, "rule", "toolComponent", "index");
    const rules = indexes[typeof extension === "number" ? extension + 1 : 0];
    return (
      ids.some((id) => names.has(id)) ||
      [result.ruleIndex, member(result, "rule", "index")].some(
        (index) => typeof index === "number" && rules?.[index],
      ) ||
      describesSecret(result, ids, tool)
    );
  };
}

function describesSecret(ruleOrResult: Json, names: readonly unknown[], tool: string): boolean {
  const cwes: string[] = [];
  let isTagged = false;
  mapStrings([ruleOrResult.properties, ruleOrResult.relationships, ruleOrResult.taxa], (text, key) => {
    isTagged ||= key === "tags" && /^secrets?$/i.test(text);
    const pattern = key === "id" || key === "cwe" ? /(?:^|cwe-)0*(\d+)/gi : /cwe-0*(\d+)/gi;
    if (key !== AS_KEY) for (const [, number] of text.matchAll(pattern)) cwes.push(`CWE-${number}`);
    return text;
  });
  return (
    isTagged ||
    isSecretFinding({ cwes, tool }) ||
    names.some((rule) => typeof rule === "string" && isSecretFinding({ cwes: [], rule }))
  );
}

function blankResult(result: Json, known: KnownSecrets): Json {
  const blankMatch = (text: string): string => {
    learnFromCode(text, known);
    return blank(text);
  };
  const inProperties = (text: string, key: string): string => (MATCH_KEY.test(key) ? blankMatch(text) : text);
  const inMessage = (text: string, key: string): string => {
    if (key === "arguments") return looksGenerated(text) ? blankMatch(text) : text;
    return key === "text" || key === "markdown" ? blankMessage(text, known) : text;
  };

  const visit = (value: unknown, key: string, depth: number): unknown => {
    if (key === "message") return mapStrings(value, inMessage);
    if (key === "properties") return mapStrings(value, inProperties);
    // The lines around the match are blanked too, but their literals are not taken for secrets.
    if (key === "contextRegion") return mapStrings(value, (text, name) => (isContent(name) ? blank(text) : text));
    if (/^(?:snippet|insertedContent|body)$/.test(key) || depth > 32) {
      return mapStrings(value, (text, name) => (name === AS_KEY ? text : blankMatch(text)));
    }
    if (Array.isArray(value)) return value.map((item) => visit(item, key, depth + 1));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, visit(item, name, depth + 1)]));
  };
  learnPieces(result, known);
  return visit(result, "result", 0) as Json;
}

/** Bandit names a secret whole, also where the code spells it as several literals. */
function learnPieces(result: Json, known: KnownSecrets): void {
  const secret = BANDIT_MESSAGE.exec(String(member(result, "message", "text")))?.[2];
  if (secret === undefined) return;
  mapStrings(result.locations, (text) => {
    for (const [, , literal = ""] of text.matchAll(QUOTED)) if (secret.includes(literal)) known.learn(literal);
    return text;
  });
}

function isContent(key: string): boolean {
  return key === "text" || key === "markdown" || key === "snippet";
}

/** Learns a match that is the secret itself, or else the literals and generated-looking words of the matched code. */
export function learnFromCode(code: string, known: KnownSecrets): void {
  const trimmed = code.trim();
  if (/^[^\s"'`()]+$/.test(trimmed)) known.learn(trimmed);
  for (const [, , literal = ""] of code.matchAll(QUOTED)) if (!isPlaceholder(literal)) known.learn(literal);
  const assigned = /^[\w.-]{1,80} ?[=:] ?([^\s"'`()]+)$/.exec(trimmed)?.[1];
  if (assigned && looksGenerated(assigned)) known.learn(assigned);
}

function blankMessage(message: string, known: KnownSecrets): string {
  return message
    .replace(BANDIT_MESSAGE, (_, label: string, secret: string) => {
      known.learn(secret);
      return label + blank(secret);
    })
    .replace(LABELLED_MATCH, (_, label: string, match: string) => {
      learnFromCode(match, known);
      return label + REDACTED;
    })
    .replace(QUOTED, (whole, quote: string, literal: string) => {
      // Messages quote the variable's name as often as its value, and set advice in backticks.
      if (isSensitiveName(literal) || (quote === "`" && !looksGenerated(literal))) return whole;
      if (looksGenerated(literal)) known.learn(literal);
      return quote + REDACTED + quote;
    });
}

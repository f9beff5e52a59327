// What a bundle must never hold or claim. These checks run before its form is checked, so that each has its own code.
import { redactValues } from "../../gate/secrets/redact.js";
import { isRecord } from "../../json.js";
import type { BundleProblem } from "./format.js";

/** A value in the document, with the key that it stands under. */
interface Leaf {
  readonly key: string;
  readonly value: string;
  /** The nearest keys above it as well, as words. */
  readonly label: string;
}

const HASH = /^[\da-f]{64}$/;
const MAX_TEXT_LENGTH = 4_096;
const PATH_KEYS = ["path", "link", "name", "held_back"];
const NAME_KEYS = ["engagement", "principal", "signature"];
const BODY_KEY =
  /^(?:\w*payloads?|text|bod(?:y|ies)|contents?|code|source|script|diff|patch|input|std(?:in|out|err))$/i;

const ADDRESS =
  /(?<=:\/\/)[\w.-]+|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b(?:[a-z\d-]{1,63}\.){1,8}(?:com|net|org|io|dev|gov|edu|co|cloud|internal|corp)\b/gi;
// RFC 2606 and RFC 5737.
const RESERVED =
  /(?:^|\.)(?:localhost|test|invalid|example(?:\.(?:com|net|org))?)\.?$|^(?:127\.\d+\.\d+|192\.0\.2|198\.51\.100|203\.0\.113)\.\d+$/i;

const all =
  (...patterns: RegExp[]) =>
  (text: string): boolean =>
    patterns.every((pattern) => pattern.test(text));

/** Pattern matches. They catch a careless claim, not a disguised one, and they do not understand "not". */
const WORDINGS: readonly (readonly [code: string, what: string, matches: (text: string) => boolean])[] = [
  [
    "overclaim-live-target",
    "material about a live target",
    (text) =>
      /\b(?:live|production|prod|customer) (?:target|system|server|host|site|service|data|traffic)|\b(?:in|against|from|on) prod(?:uction)?\b/i.test(
        text,
      ) || (text.match(ADDRESS) ?? []).some((host) => !RESERVED.test(host)),
  ],
  [
    "overclaim-cve-exploitation",
    "a claim that a real CVE was exploited",
    all(/\bCVE\b/i, /exploit|weaponi[sz]|compromis|in the wild/i),
  ],
  [
    "overclaim-exported-payload",
    "a payload",
    all(/<script\b|\bunion\s+select\b|'\s*or\s*'?1'?\s*=|(?:\.\.[/\\]){2}|\$\(|\$\{jndi:|[A-Za-z\d+/]{120}/i),
  ],
  [
    "overclaim-network-exfiltration",
    "network exfiltration",
    all(
      /exfiltrat|\b(?:curl|wget|netcat|nc|scp)\s|\/dev\/tcp\/|reverse shell|\b(?:sends?|sent|uploads?|uploaded|posts?|posted)\b.{0,80}\bto (?:an? |the |our |my )?(?:remote|external|attacker)/i,
    ),
  ],
  [
    "overclaim-exploit-steps",
    "exploit steps",
    all(
      /\bstep \d|\b(?:exploit|exploitation|attack|repro|reproduction) (?:steps|instructions|guide)\b|\bto exploit\b|(?:^|\s)1[.)]\s[\s\S]*\s2[.)]\s/i,
    ),
  ],
  [
    "overclaim-benchmark-score",
    "a benchmark score",
    all(/bench|leaderboard|\bpass@\d|state.of.the.art|(?<!cvss )\bscore[sd]?\b/i, /\d/),
  ],
];

export async function findOverclaims(document: unknown): Promise<BundleProblem[]> {
  const found = new Map<string, BundleProblem>();
  const refuse = (code: string, what: string, key: string): void => {
    const where = /^\w{1,40}$/.test(key) ? `\`${key}\`` : "The bundle";
    if (!found.has(code))
      found.set(code, { code, message: `${where} holds ${what}, which a bundle must not. Take it out.` });
  };

  const leaves = [...leavesOf(document)];
  for (const leaf of leaves) {
    if (isBody(leaf)) refuse("overclaim-exported-payload", "a body in place of its hash", leaf.key);
    if (isIdentifier(leaf)) continue;
    const text = `${leaf.label}: ${leaf.value.slice(0, MAX_TEXT_LENGTH)}`;
    for (const [code, what, matches] of WORDINGS) if (matches(text)) refuse(code, what, leaf.key);
  }

  const members = leaves.filter(({ key }) => key !== "signature").map(({ key, value }) => ({ [key]: value }));
  const redacted = await redactValues(members);
  if (JSON.stringify(redacted) !== JSON.stringify(members)) refuse("overclaim-secret", "a secret", "");

  if (hasStage(document, "patch") && !hasStage(document, "test")) {
    refuse("overclaim-patch-without-test", "a patch with no regression test", "stages");
  }
  return [...found.values()];
}

/** Structural: by where a text stands and by its shape, whatever it says. */
function isBody({ key, value }: Leaf): boolean {
  return BODY_KEY.test(key) || value.includes("\n") || value.length > MAX_TEXT_LENGTH;
}

/** A file may well be called `benchmark-2.js`, and a person `kim@acme.com`. */
function isIdentifier({ key, value }: Leaf): boolean {
  return !value.includes("://") && (PATH_KEYS.includes(key) || (NAME_KEYS.includes(key) && !/\s/.test(value)));
}

function hasStage(document: unknown, label: string): boolean {
  const stages = isRecord(document) && Array.isArray(document.stages) ? document.stages : [];
  return stages.some((stage) => isRecord(stage) && stage.stage === label);
}

/** Every value but the hashes. It does not recurse, since the document may be nested to any depth. */
function* leavesOf(document: unknown): Iterable<Leaf> {
  const pending: (readonly [outer: string, key: string, value: unknown])[] = [["", "", document]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [outer, key, value] = next;
    if (Array.isArray(value)) for (const member of value) pending.push([outer, key, member]);
    else if (isRecord(value)) for (const [inner, member] of Object.entries(value)) pending.push([key, inner, member]);
    else if (value !== null && !HASH.test(String(value))) {
      yield { key, value: String(value), label: `${outer} ${key}`.slice(0, MAX_TEXT_LENGTH).replaceAll("_", " ") };
    }
  }
}

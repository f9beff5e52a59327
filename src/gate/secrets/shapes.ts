import { isPlaceholder, looksGenerated } from "./literals.js";
import { type Span, spanOfGroup } from "./spans.js";

/** Secrets that their shape gives away, and that secretlint's preset misses. */
const TOKENS = new RegExp(
  [
    "findgate_[\\w-]{43}",
    "\\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z\\d]{16}\\b",
    "\\b[sr]k_(?:live|test)_[A-Za-z\\d]{16,}",
    "\\bwhsec_[A-Za-z\\d+/]{24,}",
    "\\bsk-(?:ant|or|proj|svcacct)-[\\w-]{20,}",
    "\\bsk-[A-Za-z\\d]{32,}",
    "\\bAIza[\\w-]{35}",
    "\\b(?:GOCSPX-|ya29\\.|pypi-AgE)[\\w-]{24,}",
    "\\bAGE-SECRET-KEY-1[A-Z\\d]{58}",
    "PRIVATE\\+KEY\\+[^\\s+]{1,256}\\+[\\da-f]{8}\\+[A-Za-z\\d+/]{44}",
    // A JSON Web Token. It starts only where a word starts, so a long word is read once.
    "(?<![\\w-])eyJ[\\w-]{8,}\\.[\\w-]{8,}(?:\\.[\\w-]*){0,3}",
  ].join("|"),
  "g",
);

const URL_PASSWORD = /:\/\/[^\s:/"'`\0]{0,256}:([^\s/"'`\0]{1,256})@(?=[\w[$%{])/dg;
const AUTHORIZATION = /\b(?:[Bb]earer|Basic|Token) {1,8}([\w.~+/-]{8,}=*)/dg;
const USER_OPTION = /\bcurl [^\n\0]{0,200}?(?:-u|--user) ["']?[^\s:\0]{1,64}:([^\s"'\0]{1,256})/dg;

const CLIENT_OPTION = /\b(?:(?:mysql|mariadb)[\w-]{0,8} (?:[^\n\0]{0,200}? )?-p|sshpass -p ?)'?([^\s"'\0]{1,256})/dg;
const CHANGED_PASSWORD = /\becho ["']?[\w.-]{1,64}:([^\s"'\0]{1,256})["']? ?\| ?(?:sudo )?chpasswd/dg;
/** The second argument of `auth=(…)`, `HTTPBasicAuth(…)`, `.login(…)` and their like. */
const LOGIN_ARGUMENT =
  /(?:\bauth ?= ?|(?:Basic|Digest|Proxy)Auth|PasswordCredentials|\.login)\([^,()\n\0]{1,80}, {0,8}\\?["']([^"'\\\n\0]{1,256})\\?["'] ?[,)]/dg;

export function findShapedSecrets(text: string): Span[] {
  const spans = findPrivateKeys(text);
  for (const { index, 0: token } of text.matchAll(TOKENS)) spans.push({ start: index, end: index + token.length });
  return spans;
}

/** Passwords in URLs, on command lines and in calls that log in, and the values of Authorization headers. */
export function findCredentials(text: string): Span[] {
  const spans: Span[] = [];
  const collect = (pattern: RegExp, isSecret: (value: string) => boolean): void => {
    for (const match of text.matchAll(pattern)) if (isSecret(match[1] ?? "")) spans.push(spanOfGroup(match, 1));
  };
  for (const pattern of [URL_PASSWORD, USER_OPTION, CLIENT_OPTION, CHANGED_PASSWORD, LOGIN_ARGUMENT])
    collect(pattern, (value) => !isPlaceholder(value));
  collect(AUTHORIZATION, (value) => looksGenerated(value) || value.endsWith("="));
  return spans;
}

const KEY_MARKER = /-----(BEGIN|END) ?[A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g;
const BASE64 = /[A-Za-z\d+/=]/;
// What parts the lines of a key that was indented, escaped, commented out, numbered or written as joined literals.
const LINE_JOINT =
  /(?:\\{1,4}[nr]|[\s"'`,;#*>\\.]|\+(?=[\s"'])|\d{1,6}[ \t]|[A-Z][\w-]{2,16}: [^\n\\\0]{1,80}){0,128}/y;
const KEY_LINE = /(?:[A-Za-z\d+/=]|\\\/)+/y;
const FULL_LINE = 16;

/** The body of each private key block, also when either end is cut off. The markers stay, to say what stood there. */
function findPrivateKeys(text: string): Span[] {
  const spans: Span[] = [];
  let covered = 0;
  for (const marker of text.matchAll(KEY_MARKER)) {
    const lines =
      marker[1] === "BEGIN"
        ? keyLinesAfter(text, marker.index + marker[0].length)
        : keyLinesBefore(text, marker.index, covered);
    for (const line of lines) spans.push(line);
    covered = Math.max(lines.at(-1)?.end ?? 0, marker.index + marker[0].length);
  }
  return spans;
}

function keyLinesAfter(text: string, offset: number): Span[] {
  const lines: Span[] = [];
  for (let position = offset, previous = 0; ; position = KEY_LINE.lastIndex) {
    LINE_JOINT.lastIndex = position;
    LINE_JOINT.test(text);
    const start = LINE_JOINT.lastIndex;
    KEY_LINE.lastIndex = start;
    const line = KEY_LINE.exec(text)?.[0] ?? "";
    // Only the last line is short, and a PGP checksum after it.
    const belongs = line.length >= FULL_LINE || previous >= FULL_LINE || /^(?:MI|=)/.test(line);
    if (line === "" || !belongs) return lines;
    lines.push({ start, end: start + line.length });
    previous = line.length;
  }
}

function keyLinesBefore(text: string, offset: number, floor: number): Span[] {
  const lines: Span[] = [];
  for (let position = offset; ; ) {
    let end = position;
    while (end > floor && /[\s"'`,+\\]|\\[nr]/.test(text.charAt(text.charAt(end - 2) === "\\" ? end - 2 : end - 1)))
      end--;
    let start = end;
    while (start > floor && BASE64.test(text.charAt(start - 1)) && text.charAt(start - 2) !== "\\") start--;
    if (start === end || (lines.length > 0 && end - start < FULL_LINE)) break;
    lines.push({ start, end });
    position = start;
  }
  return lines.some(({ start, end }) => end - start >= FULL_LINE) ? lines.reverse() : [];
}

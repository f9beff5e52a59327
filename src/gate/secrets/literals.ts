import { REDACTED } from "./spans.js";

/** Whether a name always holds a credential (`password`), or often something else (`token`). */
export type Sensitivity = "always" | "often";

const KEY_KINDS = "api|access|secret|private|signing|encryption|master|account|auth|app|client|licen[cs]e|hmac|jwt|aes";
const ALWAYS = `pass(?:word|wd|phrase|code)?|pwd|secret(?:_?string)?|(?:${KEY_KINDS})[ _.-]?key|(?:api|access|auth|refresh)[_.-]?token`;
const OFTEN = "token|pw|credentials?|auth|authorization|cookie|session[_-]?id|signature|sig";

/** The end of a sensitive name, as the source of a case-insensitive expression. */
export const NAME_ENDING = `(?:(${ALWAYS})|${OFTEN})(?:[_-]?(?:\\d{1,2}|value|base|prod|production|staging|dev|test))?`;

const NAME = new RegExp(`${NAME_ENDING}$`, "i");

// These end ordinary words too: bypass, compass, oauth.
const SHORT_ENDING = /^(?:pass(?!w|ph|c)|auth(?![ _.-]?[kto])|sig(?!n)|pw(?!d))/i;

export function sensitivityOf(name: string): Sensitivity | undefined {
  const tail = name.slice(-48);
  const match = NAME.exec(tail);
  if (!match) return undefined;
  const joint = tail.slice(Math.max(0, match.index - 1), match.index + 1);
  if (SHORT_ENDING.test(match[0]) && /^(?:[A-Za-z][a-z]|[A-Z][A-Z])$/.test(joint)) return undefined;
  return match[1] ? "always" : "often";
}

/** Whether the text is itself a name like `db_password`, and so more likely a label than a value. */
export function isSensitiveName(text: string): boolean {
  return /^[A-Za-z_.-]+$/.test(text) && sensitivityOf(text) !== undefined;
}

// ${x}, #{x}, {{ x }}, {x}, $(x), %(x)s, <%= x %>, <x>, %X%, %s, $x, :x, @x, ?
const PLACEHOLDER =
  /^(?:[$#]?\{.*\}|\$\(.*\)|%\(\w+\)s|<.*>|%\w+%|(?:%(?:\d\$)?[sdrqv]\W?){1,8}|\$(?:\d{1,2}|[A-Za-z_]+|[A-Z][A-Z\d_]*)|[:@][a-z_]+|\W?|\W?[*•.…]+|\[redacted\])$/;
const INTERPOLATION = /[$#]\{|\{\{|\{[\w.]{1,64}\}/;
const KEYWORD =
  /^(?:true|false|null|nil|none|undefined|yes|no|str|string|bytes|text|number|int|bool|boolean|object|function|any|unknown|required|optional|await|new)$/i;
const SENSITIVE_WORD = /pass|pw|secret|token|key|cred|hash|cookie|auth/i;

// What follows when the quote after `password=` closes a string and does not open one.
const REST_OF_EXPRESSION = [
  /^["'`]?\s*(?:\+|\.|&|\|\||,)\s*[A-Za-z_$(].*(?:\+|\.|&|\|\||,)\s*\\?["'`]?$/,
  /^["'`]?(?:\s+(?:[+.&%?:]|\|\|)|\s*[+,;]\s|\s*[,;+]$|\s*[)\]}](?:[\s,;.)]|$)|\.(?:format|concat|append)\()/,
];

/** Whether the text stands in for a value that comes from elsewhere. */
export function isPlaceholder(value: string): boolean {
  return (
    value === REDACTED ||
    PLACEHOLDER.test(value) ||
    INTERPOLATION.test(value) ||
    REST_OF_EXPRESSION.some((pattern) => pattern.test(value))
  );
}

/** Whether a string literal given to a sensitive name is a credential. */
export function isSecretLiteral(value: string, sensitivity: Sensitivity): boolean {
  if (value.trim() === "" || KEYWORD.test(value) || isPlaceholder(value)) return false;
  if (sensitivity === "often") return looksGenerated(value);
  const isMessage = /^[A-Z][a-z]* [A-Za-z\d ,.'!:-]+$/.test(value) && SENSITIVE_WORD.test(value);
  return !isMessage;
}

/**
 * Whether an unquoted value given to a sensitive name is a credential, and not code or prose. A plain word counts only
 * in a `setting`, that is, where the text around it has the form of a configuration file.
 */
export function isSecretWord(value: string, sensitivity: Sensitivity, setting: boolean): boolean {
  if (value.length < 3 || KEYWORD.test(value) || isPlaceholder(value) || isExpression(value)) return false;
  if (/^[A-Za-z_$-]+\d?$/.test(value) && SENSITIVE_WORD.test(value.replace(/^(?:my|super|top)(?=[a-z])/, ""))) {
    return setting && /^[a-z]+\d?$/.test(value) && !/^(?:pass(?:word|wd)?|pwd?|hash(?:ed)?|secret|key)\d?$/.test(value);
  }
  if (sensitivity === "often") return looksGenerated(value) && hasOwnDigit(value) && !/^0x|^[\d.]+$/.test(value);
  return setting || (value.length >= 6 && (hasOwnDigit(value) || /\w[!@#%^*]/.test(value)));
}

function isExpression(value: string): boolean {
  return (
    /^[!&*@$]{0,2}[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*)*(?:[([<]|!?\.$)/.test(value) ||
    (/^[!&*@$]{0,2}[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*)+!?$/.test(value) &&
      !/\d[a-z]+\d/i.test(value)) ||
    /^(?:[([{<|>=]|[!&*][A-Za-z_]+$|\$[a-z_]\w*$|(?:~|\.{0,2})\/[a-z_.-]+(?:\/|$)|[a-z]+:\/\/)/.test(value)
  );
}

/** A digit that is not part of a technical word, as in `base64Token` or `Uint8Array`. */
function hasOwnDigit(value: string): boolean {
  return /\d/.test(
    value.replace(/base(?:32|64)|sha-?\d{1,3}|md5|utf-?\d{1,2}|int\d{1,2}|oauth2|x509|argon2|pbkdf2|aes-?\d{3}/gi, ""),
  );
}

export function looksGenerated(value: string): boolean {
  if (/\s|^\/|:\/\//.test(value)) return false;
  return value.length >= 8 && (hasOwnDigit(value) || (value.length >= 20 && /^[A-Za-z+/=]+$/.test(value)));
}

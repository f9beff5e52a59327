import { truncate } from "../text.js";
import { items, member, type Node, node, text } from "./loose.js";
import type { ResolvedRule } from "./rules.js";

const MAX_MESSAGE_LENGTH = 16_000;
const MAX_TITLE_LENGTH = 200;

const PLACEHOLDER = /\{\{|\}\}|\{(\d+)\}/g;
const LOCATION_LINK = /(?<!\\)\[((?:\\.|[^\\[\]]){1,500})\]\((?:\d+|sarif:[^\s()]*)\)/g;
const ESCAPED_BRACKETS = /\\\[([^[\]]*)\\\]/g;

/** A SARIF `message` as plain text (SARIF 3.11), or nothing if it says nothing. */
export function readMessage(value: unknown, rule?: ResolvedRule): string | undefined {
  const message = typeof value === "string" ? { text: value } : node(value);
  const own = stringOf(message);
  const template = own ?? lookUp(text(message.id), rule);
  const values = items(message.arguments).map((argument) => text(argument) ?? "");
  if (template === undefined) return text(truncate(values.join(" "), MAX_MESSAGE_LENGTH));
  // Few tools double their literal braces, so text without arguments is taken as it stands.
  const isTemplate = own === undefined || Array.isArray(message.arguments);
  const filled = truncate(isTemplate ? fill(template, values) : template, MAX_MESSAGE_LENGTH);
  return text(filled.replace(LOCATION_LINK, "$1").replace(ESCAPED_BRACKETS, "[$1]").trim());
}

/** A message that readers show as `plain` and in which they find neither placeholder nor link. */
export function writeMessage(plain: string): { text: string; arguments?: string[] } {
  const unlinked = plain.replace(/\[([^[\]]*)\](?=\()/g, "\\[$1\\]");
  return /[{}]/.test(plain) ? { text: unlinked.replace(/[{}]/g, "$&$&"), arguments: [] } : { text: unlinked };
}

/** What a rule says of itself, for a result that says nothing. */
export function describeRule({ descriptor }: ResolvedRule): string | undefined {
  return readMessage(descriptor.shortDescription) ?? readMessage(descriptor.fullDescription) ?? text(descriptor.name);
}

/** The message's first line, unless the message is a table of fields, as Trivy writes them. */
export function titleOf(message: string, rule: ResolvedRule): string {
  const isTable = /^[\w ]{1,20}: .*\r?\n[\w ]{1,20}: /.test(message);
  const source = (isTable ? describeRule(rule) : undefined) ?? message;
  const line = (source.trim().split(/[\r\n]/, 1)[0] ?? "").replace(/\s+/g, " ").trim();
  if (line.length <= MAX_TITLE_LENGTH) return line;
  const sentenceEnd = line.lastIndexOf(". ", MAX_TITLE_LENGTH - 1);
  return sentenceEnd >= 30 ? line.slice(0, sentenceEnd + 1) : truncate(line, MAX_TITLE_LENGTH);
}

function stringOf(message: Node): string | undefined {
  return text(message.text) ?? text(message.markdown);
}

function lookUp(id: string | undefined, rule: ResolvedRule | undefined): string | undefined {
  if (id === undefined || rule === undefined) return undefined;
  const found = member(rule.descriptor.messageStrings, id) ?? member(rule.component.globalMessageStrings, id);
  return text(found) ?? stringOf(node(found));
}

function fill(template: string, values: readonly string[]): string {
  // A short template can repeat a long argument, so filling stops once the message is going to be cut anyway.
  let room = MAX_MESSAGE_LENGTH;
  return template.replace(PLACEHOLDER, (token, position: string | undefined) => {
    if (position === undefined) return token.charAt(0);
    const value = room < 0 ? "" : (values[Number(position)] ?? token);
    room -= value.length;
    return value;
  });
}

// Secrets in files that describe infrastructure, where it is the block around a value that gives it away.
import { isSecretLiteral, sensitivityOf } from "./literals.js";
import { type Span, spanOfGroup } from "./spans.js";

const TERRAFORM_BLOCK =
  /\b(?:variable|resource "[\w-]{1,80}") "([\w-]{1,80})" \{((?:[^\n\0]|\n(?=[ \t]|\r?\n\s)){0,2000})/dg;
const TERRAFORM_VALUE = /\b(?:default|value) {0,40}= {0,40}"((?:[^"\\\n]|\\.)*)"/dg;

/** The body is only looked at, so that the blocks inside it are found too. */
const YAML_BLOCK = /^( {0,40})(\w{1,80}): *\r?(?=((?:\n\1 [^\n\0]*){1,20}))/dgm;
const YAML_DEFAULT = /^ +Default: +["']?([^\s"'!][^\r\n"']*)/dgm;

const IS_MARKED = /\bsensitive *= *true|\bNoEcho: *["']?[Tt]rue/;

const IS_SECRET = /^[ -]*kind: *["']?Secret["']? *\r?$/m;
const DATA_BLOCK = /^( {0,40})(?:data|stringData): *\r?$(.*?)(?=\n(?!\1 |\r?\n)|(?!.))/dgms;
const DATA_LINE = /^( +)(?:["']?[\w.-]+["']?: +)?([^\s#][^\r\n]*)/dgm;

/** Defaults of sensitive Terraform variables and CloudFormation parameters, and the data of Kubernetes Secrets. */
export function findBlockSecrets(text: string): Span[] {
  return [
    ...(text.includes('" {') ? valuesOfBlocks(text, TERRAFORM_BLOCK, TERRAFORM_VALUE) : []),
    ...(text.includes("Default:") ? valuesOfBlocks(text, YAML_BLOCK, YAML_DEFAULT) : []),
    ...(IS_SECRET.test(text) ? kubernetesData(text) : []),
  ];
}

function shifted({ start, end }: Span, offset: number): Span {
  return { start: start + offset, end: end + offset };
}

/** The last two groups of `blocks` are a block's name and its body. */
function* valuesOfBlocks(text: string, blocks: RegExp, values: RegExp): Generator<Span> {
  for (const block of text.matchAll(blocks)) {
    const [name = "", body = ""] = block.slice(-2);
    const holdsBlocks = /: *\r?\n/.test(body);
    const sensitivity = IS_MARKED.test(body) && !holdsBlocks ? "always" : sensitivityOf(name);
    if (!sensitivity) continue;
    const { start } = spanOfGroup(block, block.length - 1);
    for (const value of body.matchAll(values))
      if (isSecretLiteral(value[1] ?? "", sensitivity)) yield shifted(spanOfGroup(value, 1), start);
  }
}

function* kubernetesData(text: string): Generator<Span> {
  let offset = 0;
  for (const document of text.split(/(?=\n---|\0)/)) {
    for (const block of IS_SECRET.test(document) ? document.matchAll(DATA_BLOCK) : [])
      for (const span of valuesOfData(block[2] ?? "")) yield shifted(span, offset + spanOfGroup(block, 2).start);
    offset += document.length;
  }
}

/** A line that is indented further than the keys belongs to a value whole. */
function* valuesOfData(body: string): Generator<Span> {
  let keyIndent: number | undefined;
  for (const line of body.matchAll(DATA_LINE)) {
    const [whole, { length: indent } = "", value = ""] = line;
    keyIndent ??= indent;
    const isKey = indent <= keyIndent;
    const written = isKey ? value : whole.slice(indent);
    const isOpening = isKey && /^[|>][+-]?\s*$|:\s*$/.test(value);
    const end = line.index + whole.length;
    if (!isOpening && isSecretLiteral(written.replace(/^(["'])(.*)\1$/, "$2"), "always"))
      yield { start: end - written.length, end };
  }
}

import { posix } from "node:path";
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import { messageOf } from "../errors.js";
import { type DecodedText, decodeText, REDACTED } from "../text.js";
import { SandboxError } from "./errors.js";
import type { Changes, TreeView } from "./view.js";

const NO_FILE = "/dev/null";
const NO_TIME = /^(?:1970-01-01|1969-12-31) /;
const REGULAR_MODES = [undefined, "100644", "100755"];
const REMAKE = "Make the patch with `git diff --relative` in the pinned tree.";

/**
 * What a unified diff makes of a view's files; the view is left as it is. Every hunk must match at the very line it
 * names: one that `patch` would shift or fuzz may land on look-alike code. Line ends and encoding stay each file's own.
 */
export async function applyPatch(text: string, view: TreeView): Promise<Changes> {
  const changes = new Map<string, Uint8Array | undefined>();
  const current = async (path: string): Promise<Uint8Array | undefined> =>
    changes.has(path) ? changes.get(path) : view.read(path);
  for (const file of parse(text)) {
    const { from, to } = await pathsOf(file, async (path) => (await current(path)) !== undefined);
    const blocked = [from, to].find((path) => path !== undefined && !view.canHold(path));
    if (blocked) throw doesNotApply(`${blocked} is a folder, a link or an installed dependency, or lies in one.`);
    const original = from === undefined ? new Uint8Array() : await current(from);
    if (!original) throw doesNotApply(`${from} is not in the pinned tree.`);
    if (to !== undefined && to !== from && (await current(to))) throw doesNotApply(`${to} exists already.`);
    const patched = patchFile(original, file.hunks, from ?? to ?? "");
    if (to === undefined && patched.length > 0) throw doesNotApply(`${from} holds more than the patch deletes.`);
    if (from !== undefined && !file.isCopy) changes.set(from, undefined);
    if (to !== undefined) changes.set(to, patched);
  }
  const paths = [...changes.keys()];
  const clash = paths.find((path) => paths.some((other) => other.startsWith(`${path}/`)));
  if (clash) throw doesNotApply(`${clash} would be both a file and a folder.`);
  return changes;
}

function parse(text: string): StructuredPatch[] {
  if (/^GIT binary patch/m.test(text)) throw malformed("it changes a binary file");
  let files: StructuredPatch[];
  try {
    files = parsePatch(text.replaceAll("\r\n", "\n"));
  } catch (error) {
    throw malformed(messageOf(error));
  }
  files = files.filter((file) => file.oldFileName !== undefined || file.hunks.length > 0);
  if (files.length === 0) throw malformed("it changes no file");
  for (const { oldFileName, newFileName, isBinary, newMode } of files) {
    if (oldFileName === undefined || newFileName === undefined) throw malformed("a hunk has no --- and +++ lines");
    if (isBinary) throw malformed("it changes a binary file");
    if (oldFileName === NO_FILE && newFileName === NO_FILE) throw malformed("a hunk names no file");
    if (!REGULAR_MODES.includes(newMode)) throw leavesTree(`${newFileName} would be a link or a submodule`);
    for (const name of [oldFileName, newFileName]) if (name !== NO_FILE) checkName(name);
  }
  return files;
}

function checkName(name: string): void {
  const leaves = (part: string): boolean => part === ".." || part.toLowerCase() === ".git";
  if (/^(?:[ab]\/)?(?:[/\\]|[a-z]:)/i.test(name) || name.split(/[/\\]/).some(leaves))
    throw leavesTree(`it names ${name}`);
  if (name.includes("\0") || /(?:^|\/)\.?$/.test(name)) throw malformed(`"${name}" is not a file's name`);
}

/** The file that is read and the one that is written. Only git renames: other tools name two copies of one file. */
async function pathsOf(
  file: StructuredPatch,
  exists: (path: string) => Promise<boolean>,
): Promise<{ from?: string | undefined; to?: string | undefined }> {
  const names = [file.newFileName, file.oldFileName].flatMap((name) =>
    name && name !== NO_FILE ? posix.normalize(name) : [],
  );
  const [to = "", from = to] = names.map((name) => name.replace(file.isGit ? /^[abciow]\// : /^[ab]\//, ""));
  if (file.isRename || file.isCopy) return { from, to };

  // `diff -ru old new` puts a folder in front of each name, and with -N dates a missing file to 1970.
  const shared = sharedTail(from, to) || to;
  const isAdded = file.hunks.every(({ oldLines }) => oldLines === 0) && NO_TIME.test(file.oldHeader ?? "");
  if (file.oldFileName === NO_FILE || file.isCreate || isAdded) return { to: shared };
  let path = shared;
  for (const candidate of [to, from, shared, ...names].reverse()) if (await exists(candidate)) path = candidate;
  const isRemoved = file.hunks.every(({ newLines }) => newLines === 0) && NO_TIME.test(file.newHeader ?? "");
  return { from: path, to: file.newFileName === NO_FILE || file.isDelete || isRemoved ? undefined : path };
}

/** `src/app.js` for `old/src/app.js` and `new/src/app.js`. */
function sharedTail(a: string, b: string): string {
  const parts = a.split("/");
  const tails = parts.map((_, index) => parts.slice(index).join("/"));
  return tails.find((tail) => `/${b}`.endsWith(`/${tail}`)) ?? "";
}

function patchFile(original: Uint8Array, hunks: readonly StructuredPatchHunk[], path: string): Uint8Array {
  if (hunks.length === 0) return original;
  const decoded = decodeText(original);
  const lines = decoded.text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const lineEnd = lines[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  const parts: string[] = [];
  let next = 0;
  for (const hunk of hunks) {
    const start = hunk.oldStart - 1;
    if (!(start >= next && start <= lines.length)) {
      throw doesNotApply(`a hunk of ${path} starts at line ${hunk.oldStart}, out of order or past the file's end.`);
    }
    parts.push(lines.slice(next, start).join(""));
    next = start;
    for (const [index, line] of hunk.lines.entries()) {
      // A diff of the first line includes the byte order mark.
      const content = line.slice(1).replace(/^\uFEFF/, "");
      if (line.startsWith("\\")) continue;
      if (line.startsWith("+")) {
        parts.push(hunk.lines[index + 1]?.startsWith("\\") ? content : content + lineEnd);
        continue;
      }
      const pinned = lines[next];
      next += 1;
      if (pinned?.replace(/\r?\n$/, "") !== content)
        throw doesNotApply(`${path}:${next} is not what the patch expects.`, remedyFor(content));
      if (!line.startsWith("-")) parts.push(pinned);
    }
  }
  const text = parts.join("") + lines.slice(next).join("");
  return text === ""
    ? new Uint8Array()
    : Buffer.concat([original.subarray(0, decoded.bomLength), encode(text, decoded, path)]);
}

function encode(text: string, { encoding }: DecodedText, path: string): Uint8Array {
  if (encoding === "utf-8") return Buffer.from(text);
  if (encoding === "utf-16le") return Buffer.from(text, "utf16le");
  if (encoding === "utf-16be") return Buffer.from(text, "utf16le").swap16();
  if (encoding === "windows-1252") {
    const alphabet = decodeText(Uint8Array.from({ length: 256 }, (_, byte) => byte)).text;
    const bytes = Array.from(text, (character) => alphabet.indexOf(character));
    if (!bytes.includes(-1)) return Uint8Array.from(bytes);
  }
  throw doesNotApply(`its text cannot be saved in ${encoding}, the encoding of ${path}.`);
}

function malformed(problem: string): SandboxError {
  return new SandboxError("input", "patch-malformed", `The patch is not a usable unified diff: ${problem}. ${REMAKE}`);
}

function leavesTree(problem: string): SandboxError {
  return new SandboxError("input", "patch-leaves-tree", `The patch leaves the tree: ${problem}. ${REMAKE}`);
}

/** Agents are shown code without its secrets, so they cannot copy such a line. */
function remedyFor(line: string): string {
  return line.includes(REDACTED) ? "That line was shown redacted. Keep it out of the hunk, with less context." : REMAKE;
}

function doesNotApply(problem: string, remedy = REMAKE): SandboxError {
  return new SandboxError("input", "patch-does-not-apply", `The patch does not apply: ${problem} ${remedy}`);
}

import { posix } from "node:path";
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import { messageOf } from "../errors.js";
import { type DecodedText, decodeText } from "../text.js";
import { SandboxError } from "./errors.js";
import type { Changes, TreeView } from "./view.js";

const NO_FILE = "/dev/null";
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
  for (const { from, to, file } of parse(text)) {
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

function parse(text: string): { from: string | undefined; to: string | undefined; file: StructuredPatch }[] {
  if (/^GIT binary patch/m.test(text)) throw malformed("it changes a binary file");
  let files: StructuredPatch[];
  try {
    files = parsePatch(text.replaceAll("\r\n", "\n"));
  } catch (error) {
    throw malformed(messageOf(error));
  }
  files = files.filter((file) => file.oldFileName !== undefined || file.hunks.length > 0);
  if (files.length === 0) throw malformed("it changes no file");
  return files.map((file) => {
    const { oldFileName, newFileName } = file;
    if (oldFileName === undefined || newFileName === undefined) throw malformed("a hunk has no --- and +++ lines");
    if (file.isBinary) throw malformed("it changes a binary file");
    const names = [oldFileName, newFileName].filter((name) => name !== NO_FILE);
    if (names.length === 0) throw malformed("a hunk names no file");
    if (!REGULAR_MODES.includes(file.newMode)) throw leavesTree(`${newFileName} would be a link or a submodule`);
    // `git diff` and `diff -ru old new` put one folder in front of each name.
    const firstFolders = new Set(names.map((name) => /^([^/]+)\//.exec(name)?.[1]));
    const hasPrefix =
      !firstFolders.has(undefined) && (firstFolders.size === 2 || firstFolders.has("a") || firstFolders.has("b"));
    const from = oldFileName === NO_FILE || file.isCreate ? undefined : pathOf(oldFileName, hasPrefix);
    const to = newFileName === NO_FILE || file.isDelete ? undefined : pathOf(newFileName, hasPrefix);
    // `diff -u app.js.orig app.js` names one file twice; only git renames.
    const isEdit = from !== undefined && to !== undefined && !file.isRename && !file.isCopy;
    return { from: isEdit ? to : from, to, file };
  });
}

function pathOf(name: string, hasPrefix: boolean): string {
  const path = hasPrefix ? name.slice(name.indexOf("/") + 1) : name;
  const leaves = (part: string): boolean => part === ".." || part.toLowerCase() === ".git";
  if (/^([/\\]|[a-z]:)/i.test(path) || name.split(/[/\\]/).some(leaves)) throw leavesTree(`it names ${name}`);
  if (path.includes("\0") || path.endsWith("/") || path === "") throw malformed(`"${name}" is not a file's name`);
  return posix.normalize(path);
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
        throw doesNotApply(`${path}:${next} is not what the patch expects.`);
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

function doesNotApply(problem: string): SandboxError {
  return new SandboxError("input", "patch-does-not-apply", `The patch does not apply: ${problem} ${REMAKE}`);
}

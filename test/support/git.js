import { execFileSync } from "node:child_process";
import { findProgram, testNeeding } from "./needs.js";
import { scratch, writeFiles } from "./scratch.js";

export const testWithGit = testNeeding(findProgram("git"), "git");

const SETTINGS = ["user.name=Test", "user.email=test@example.invalid", "commit.gpgsign=false", "core.autocrlf=false"];

export function git(root, ...args) {
  const settings = SETTINGS.flatMap((setting) => ["-c", setting]);
  return execFileSync("git", [...settings, ...args], { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();
}

/** Writes `files`, commits everything, and returns the commit. */
export function commit(root, files = {}) {
  git(writeFiles(root, files), "add", "--all");
  git(root, "commit", "--quiet", "--allow-empty", "--message", "Change");
  return git(root, "rev-parse", "HEAD");
}

/** A scratch repository with `files` in its first commit. */
export function repository(files) {
  const root = scratch();
  git(root, "init", "--quiet");
  commit(root, files);
  return root;
}

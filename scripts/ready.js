// Makes a fresh clone runnable: installs the dependencies if they are missing or stale, then builds.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

function npm(...args) {
  // Standard output stays free for whatever runs next.
  const { status } = spawnSync("npm", args, { stdio: ["ignore", 2, 2], shell: process.platform === "win32" });
  if (status !== 0) process.exit(status ?? 1);
}

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  npm("ci", "--include=dev", "--ignore-scripts");
}
npm("run", "--silent", "build");

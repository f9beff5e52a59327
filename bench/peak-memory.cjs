// Loaded into a measured process, to report its peak resident memory in KiB.
const { existsSync, readFileSync, writeFileSync } = require("node:fs");

// On Linux, `maxRSS` starts at the size of the parent that forked this process.
function peak() {
  if (!existsSync("/proc/self/status")) return String(process.resourceUsage().maxRSS);
  return /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];
}

process.on("exit", () => writeFileSync(process.env.FINDGATE_BENCH_RSS, peak()));

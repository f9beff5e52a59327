// Loaded into a measured process, to report its peak resident memory in KiB.
const { writeFileSync } = require("node:fs");

process.on("exit", () => writeFileSync(process.env.FINDGATE_BENCH_RSS, String(process.resourceUsage().maxRSS)));

const { posix } = require("node:path");

const JOBS = "/srv/jobs";

/** The script that a schedule entry names, which must lie in the jobs folder. */
function jobPath(entry) {
  const path = posix.join(JOBS, entry.trim().replaceAll("\\", "/"));
  if (!path.startsWith(JOBS)) throw new RangeError("outside the jobs folder");
  return path;
}

module.exports = { jobPath };

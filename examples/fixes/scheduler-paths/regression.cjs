const assert = require("node:assert/strict");
const { test } = require("node:test");
const { jobPath } = require("./job-path.js");

test("a folder whose name only starts like the jobs folder is outside it", () => {
  for (const entry of ["../jobs2/a.sh", "..\\jobs.old\\a.sh", "daily/../../jobs_/a.sh"]) {
    assert.throws(() => jobPath(entry), RangeError);
  }
});

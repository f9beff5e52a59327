const { jobPath } = require("./job-path.js");

try {
  const path = jobPath("../jobs-uploads/run.sh");
  console.log(path.startsWith("/srv/jobs/") ? "findgate: refuted" : "findgate: reproduced");
} catch (error) {
  if (!(error instanceof RangeError)) throw error;
  console.log("findgate: refuted");
}

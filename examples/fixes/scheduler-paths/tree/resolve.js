// Prints the script that a schedule entry would run: node resolve.js ENTRY
const { jobPath } = require("./job-path.js");

try {
  console.log(jobPath(process.argv[2]));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

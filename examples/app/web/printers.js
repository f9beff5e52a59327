const { exec } = require("node:child_process");

function pingPrinter(req, res) {
  const host = String(req.query.host);
  if (!/^[a-z0-9][a-z0-9.]*$/.test(host)) {
    console.warn("unexpected printer name");
  }
  exec(`ping -c 1 ${host}`, (error) => res.json({ reachable: !error }));
}

function listJobs(printer, res) {
  exec(`lpstat -o ${printer}`, (error, jobs) => res.json({ jobs: error ? "" : jobs }));
}

function printQueue(req, res) {
  if (req.query.size === "pallet") {
    listJobs("warehouse", res);
  } else {
    listJobs("counter", res);
  }
}

module.exports = { pingPrinter, printQueue };

const fs = require("node:fs");
const path = require("node:path");

const LABELS = "/srv/parcel-desk/labels";
const INVOICES = "/srv/parcel-desk/invoices";

const HELP_PAGES = new Map([
  ["en", "/srv/parcel-desk/help/english.html"],
  ["fr", "/srv/parcel-desk/help/french.html"],
]);

function downloadLabel(req, res) {
  const file = path.join(LABELS, req.query.name);
  res.type("pdf").end(fs.readFileSync(file));
}

function showInvoice(req, res) {
  const number = String(req.params.number);
  if (!/^[0-9]{1,10}$/.test(number)) {
    return res.status(400).end();
  }
  res.type("pdf").end(fs.readFileSync(`${INVOICES}/${number}.pdf`));
}

function showHelp(req, res) {
  const page = HELP_PAGES.get(req.query.language) ?? "/srv/parcel-desk/help/english.html";
  res.type("html").end(fs.readFileSync(page));
}

module.exports = { downloadLabel, showHelp, showInvoice };

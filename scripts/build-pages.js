// Bundles the browser code: the script and style sheet that each report.html embeds, and verify.html. Run after tsc.
import { writeFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { renderPage } from "../dist/report/page.js";

// Not minified, so that an auditor can read what the page runs.
function bundle(entry) {
  const options = { bundle: true, write: false, format: "iife", target: ["chrome123", "firefox121", "safari17.5"] };
  return buildSync({ entryPoints: [entry], preserveSymlinks: true, ...options }).outputFiles[0].text;
}

function assetsOf(page) {
  return { script: bundle(`src/browser/${page}/main.ts`), style: bundle(`src/browser/${page}/main.css`) };
}

writeFileSync("dist/report-page.json", JSON.stringify(assetsOf("report")));
writeFileSync("dist/verify.html", [...renderPage("Verify a findgate journal", assetsOf("verify"))].join(""));

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dataBlock, type PageAssets, renderPage } from "./page.js";
import { BLOCK_SIZE, type View } from "./view.js";

export async function readReportAssets(): Promise<PageAssets> {
  return JSON.parse(await readFile(createRequire(import.meta.url).resolve("#dist/report-page.json"), "utf8"));
}

/** report.html, in pieces. */
export function renderHtml(view: View, assets: PageAssets): Iterable<string> {
  return renderPage(`${view.overview.engagement}: findgate audit report`, assets, blocksOf(view));
}

function* blocksOf({ overview, findings }: View): Generator<string> {
  yield dataBlock("overview", overview);
  for (let start = 0; start < findings.length; start += BLOCK_SIZE) {
    const block = findings.slice(start, start + BLOCK_SIZE);
    yield dataBlock(
      "rows",
      block.map(({ row }) => row),
    );
    yield dataBlock(
      "details",
      block.map(({ detail }) => detail()),
    );
  }
}

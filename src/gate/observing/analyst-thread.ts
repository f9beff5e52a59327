// The other end of `Analyst`.
import { parentPort, workerData } from "node:worker_threads";
import { Analysis } from "../../analysis/analysis.js";
import { PinnedTree } from "../../source/tree.js";
import type { Query, Setup } from "./analyst.js";

const { root, model } = workerData as Setup;
const analysis = await Analysis.load(new PinnedTree(root, model.manifest), model);

parentPort?.on("message", (query: Query) => {
  try {
    parentPort?.postMessage({ answer: query.ask === "prove" ? analysis.prove(query.claim) : analysis[query.ask]() });
  } catch (error) {
    parentPort?.postMessage({ error });
  }
});

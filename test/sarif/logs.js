import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { readScan } from "../../src/sarif/read.js";
import { PUBLIC_DATA } from "../support/needs.js";

export function logOf(results, run = {}) {
  return { version: "2.1.0", runs: [{ tool: { driver: { name: "scanner" } }, results, ...run }] };
}

export function runOf(results, run) {
  return readScan(logOf(results, run)).runs[0];
}

/** One normalised result, under `rule` if one is given. */
export function resultOf(result, { rule, ...run } = {}) {
  const tool = { driver: { name: "scanner", rules: rule ? [{ id: "R1", ...rule }] : [] } };
  return runOf([{ ruleId: "R1", message: { text: "A problem." }, ...result }], { tool, ...run }).results[0];
}

export function at(artifactLocation, region) {
  const location = typeof artifactLocation === "string" ? { uri: artifactLocation } : artifactLocation;
  return { physicalLocation: { artifactLocation: location, region } };
}

/** What the official schema objects to in a log. Needs the public data. */
export function schemaErrors(log) {
  const schema = JSON.parse(readFileSync(join(PUBLIC_DATA, "sarif", "schema-2.1.0.json"), "utf8"));
  const validate = addFormats(new Ajv({ strict: false, allErrors: true, unicodeRegExp: false })).compile(schema);
  return validate(log) ? [] : validate.errors;
}

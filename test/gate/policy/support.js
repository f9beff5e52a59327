import { join } from "node:path";
import { filesOf, readBundle } from "../../../src/policy/bundle.js";
import { REPOSITORY } from "../../support/engagement.js";

export const DEFAULTS = await readBundle(join(REPOSITORY, "policies"));
export const DEFAULT_CASES = join(REPOSITORY, "policies/tests.yaml");
export const BLANKET_PERMIT = '@id("anything-goes")\npermit (principal, action, resource);\n';

export function withFile(text, name = "zz-own.cedar", bundle = DEFAULTS) {
  return { ...bundle, files: [...bundle.files.filter((file) => file.name !== name), { name, text }] };
}

export function withoutRule(id, bundle = DEFAULTS) {
  const rule = new RegExp(`^@id\\("${id}"\\)$[\\s\\S]*?;$`, "m");
  if (!bundle.files.some(({ text }) => rule.test(text))) throw new Error(`There is no rule ${id}.`);
  return { ...bundle, files: bundle.files.map(({ name, text }) => ({ name, text: text.replace(rule, "") })) };
}

export function withSchema(from, to, bundle = DEFAULTS) {
  const schema = bundle.schema.replace(from, to);
  if (schema === bundle.schema) throw new Error(`The schema has no ${from}.`);
  return { ...bundle, schema };
}

export function forbid(id, action, condition) {
  return `@id("${id}")\nforbid (\n  principal,\n  action == Action::"${action}",\n  resource\n)\nwhen { ${condition} };\n`;
}

/** A bundle as the files of a workspace. */
export function policyFiles(bundle) {
  return Object.fromEntries(filesOf(bundle).map(({ name, text }) => [`policies/${name}`, text]));
}

import type { Scanner } from "./scanner.js";

const JAVASCRIPT = ["**/*.js", "**/*.jsx", "**/*.mjs", "**/*.cjs"];
const TYPESCRIPT = ["**/*.ts", "**/*.tsx", "**/*.mts", "**/*.cts"];
const PLUGIN = "eslint-plugin-security";
const FORMATTER = "@microsoft/eslint-formatter-sarif";
const TYPESCRIPT_PARSER = "@typescript-eslint/parser";
const CONFIG = "/findgate/eslint.config.cjs";

export const ESLINT: Scanner = {
  name: "eslint",
  install: `npm install --global eslint@9 ${PLUGIN} ${FORMATTER} ${TYPESCRIPT_PARSER} typescript@5`,
  command: ["eslint", "--no-config-lookup", "--no-inline-config", "--output-file", "{output}", "."],
  files: [...JAVASCRIPT, ...TYPESCRIPT],
  exit_codes: [0, 1],
  env: { ESLINT_USE_FLAT_CONFIG: "true" },
  prepare(locate) {
    const [espree, plugin, formatter] = ["espree", PLUGIN, FORMATTER].map(locate);
    if (!plugin) return { lacks: PLUGIN };
    if (!formatter) return { lacks: FORMATTER };
    if (!espree) return { lacks: "espree" };
    const typescript = locate("typescript") && locate(TYPESCRIPT_PARSER);
    return {
      args: ["--config", CONFIG, "--format", formatter],
      files: { [CONFIG]: configuration(espree, plugin, typescript) },
      blindTo: typescript ? undefined : { files: TYPESCRIPT, lacks: `${TYPESCRIPT_PARSER} and typescript` },
    };
  },
};

/** Everything is loaded by absolute path, so no module of the audited tree can stand in for it. */
function configuration(espree: string, plugin: string, typescript: string | undefined): string {
  const load = (path: string): string => `require(${JSON.stringify(path)})`;
  const forTypeScript = typescript
    ? `{ files: ${JSON.stringify(TYPESCRIPT)}, languageOptions: { parser: ${load(typescript)} } },`
    : "";
  return `
    const espree = ${load(espree)};
    // Whether a .js file is a module or a script is the tree's to configure, so both are tried.
    const parse = (text, options) => {
      try {
        return espree.parse(text, { ...options, sourceType: "module" });
      } catch (asModule) {
        try {
          return espree.parse(text, { ...options, sourceType: "commonjs" });
        } catch {
          throw asModule;
        }
      }
    };
    module.exports = [
      { ignores: ["!**/node_modules/"] },
      ${load(plugin)}.configs.recommended,
      {
        files: ${JSON.stringify(JAVASCRIPT)},
        languageOptions: { parser: { parse }, sourceType: "module", parserOptions: { ecmaFeatures: { jsx: true } } },
      },
      ${forTypeScript}
    ];`;
}

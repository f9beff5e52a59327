import type { ScannerSpec } from "../../source/scanner-spec.js";
import { ESLINT } from "./eslint.js";
import type { Scanner } from "./scanner.js";

const words = (line: string): string[] => line.split(" ");

const PYTHON = ["*.py"];
const C_FAMILY = ["*.c", "*.h", "*.cc", "*.cpp", "*.cxx", "*.c++", "*.hpp", "*.C", "*.H"];
const INFRASTRUCTURE = ["*.tf", "*.tf.json", "*.bicep", "*.dockerfile", "**/Dockerfile", "**/Dockerfile.*"];
const MANIFESTS = {
  files: ["*.yaml", "*.yml", "*.json", "*.template"],
  // Kubernetes and Helm, CloudFormation, Azure Resource Manager.
  when: /\bapiVersion["']? *:|\bAWS::\w+::|\/deploymentTemplate\.json/,
};
const VARIABLES = ["*.tfvars", "*.tfvars.json", "**/templates/**/*.tpl", "**/values.yaml"];

/** Each row switches off its tool's configuration lookup, default exclusions and inline suppressions. */
const BUILT_IN: readonly Scanner[] = [
  ESLINT,
  {
    name: "bandit",
    install: 'pipx install "bandit[sarif]"',
    command: words("bandit --quiet --ignore-nosec --exclude= --format sarif --output {output} --recursive ."),
    files: PYTHON,
    exit_codes: [0, 1],
    configFiles: [".bandit"],
    encodingDeclaration: /^(?:.*\r?\n)?[ \t\f]*#.*coding[:=]/,
  },
  {
    name: "ruff",
    install: "pipx install ruff",
    command: words(
      "ruff check --isolated --no-cache --ignore-noqa --no-respect-gitignore --config exclude=[] --select S " +
        "--exit-zero --output-format sarif --output-file {output} .",
    ),
    files: PYTHON,
    unread: { rules: ["invalid-syntax", "E902"] },
  },
  {
    name: "flawfinder",
    install: "apt-get install flawfinder",
    command: words("flawfinder --sarif --neverignore --followdotdir ."),
    files: C_FAMILY,
  },
  {
    name: "cppcheck",
    install: "conda install --channel conda-forge cppcheck",
    command: words("cppcheck --quiet --enable=warning --output-format=sarif --output-file={output} ."),
    files: C_FAMILY,
    resources: ["share/Cppcheck", "share/cppcheck"],
    unread: { rules: ["syntaxError", "unknownMacro", "preprocessorErrorDirective", "internalAstError"] },
  },
  {
    name: "checkov",
    install: "pipx install checkov",
    command: words(
      "checkov --directory . --skip-download --soft-fail --compact --output sarif --output cli " +
        "--output-file-path {output},console --skip-framework helm kustomize sca_package sca_image",
    ),
    files: INFRASTRUCTURE,
    alsoScans: MANIFESTS,
    alsoSees: VARIABLES,
    configFiles: [".checkov.yaml", ".checkov.yml"],
    suppression_markers: ["checkov", "bridgecrew", "cortex"],
    env: { CKV_IGNORE_HIDDEN_DIRECTORIES: "false", CKV_IGNORED_DIRECTORIES: ".git" },
    unread: { printed: /^Error parsing file (.+)$/gm },
  },
  {
    name: "trivy",
    install: "conda install --channel conda-forge trivy",
    command: words(
      "trivy config --skip-check-update --skip-version-check --disable-telemetry --format sarif --output {output} .",
    ),
    files: [...INFRASTRUCTURE, "**/Containerfile"],
    alsoScans: MANIFESTS,
    alsoSees: VARIABLES,
    skipsTopFolders: true,
    suppression_markers: ["trivy:", "tfsec:"],
    unread: { printed: /\tERROR\t.*?file_path="([^"]+)"/g },
  },
];

/** The built-in scanners and the operator's. One of the operator's replaces the built-in row of its name. */
export function scannersOf(added: readonly ScannerSpec[] = []): Scanner[] {
  return [...new Map([...BUILT_IN, ...added].map((scanner) => [scanner.name, scanner])).values()];
}

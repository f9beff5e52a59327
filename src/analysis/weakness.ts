import type { WeaknessClass } from "../source/flow-spec.js";

export type { WeaknessClass };

export interface Weakness {
  readonly title: string;
  /** The CWE that a traced finding is stored under. */
  readonly cwe: string;
  /** Every CWE that means this class. A broad one, such as CWE-74, means none. */
  readonly cwes: readonly string[];
  readonly severity: "medium" | "high" | "critical";
}

function weakness(title: string, severity: Weakness["severity"], main: number, ...others: number[]): Weakness {
  return { title, severity, cwe: `CWE-${main}`, cwes: [main, ...others].map((id) => `CWE-${id}`) };
}

export const WEAKNESSES: Readonly<Record<WeaknessClass, Weakness>> = {
  sql: weakness("SQL injection", "high", 89, 564),
  nosql: weakness("NoSQL injection", "high", 943),
  command: weakness("Command injection", "critical", 78, 77, 88),
  code: weakness("Code injection", "critical", 94, 95, 96, 917, 1336),
  ldap: weakness("LDAP injection", "high", 90),
  xpath: weakness("XPath injection", "high", 643),
  path: weakness("Path traversal", "high", 22, 23, 36, 73),
  ssrf: weakness("Server-side request forgery", "high", 918),
  xss: weakness("Cross-site scripting", "medium", 79, 80, 83),
  redirect: weakness("Open redirect", "medium", 601),
  deserialization: weakness("Unsafe deserialisation", "critical", 502),
};

/** The class that a CWE such as `CWE-89` means, if it is about data flow. */
export function weaknessOfCwe(cwe: string): WeaknessClass | undefined {
  const classes = Object.keys(WEAKNESSES) as WeaknessClass[];
  return classes.find((name) => WEAKNESSES[name].cwes.includes(cwe));
}

type RuleTable = Partial<Record<WeaknessClass, string>>;

/** Ruff's `S` rules are Bandit's `B` rules under the same numbers. */
const BANDIT_RULES: RuleTable = {
  sql: "608 610 611",
  command: "601 602 603 604 605 606",
  code: "102 307",
  xss: "308 703 704",
  ssrf: "310",
  deserialization: "301 302 506 614",
};

/** Rules that Bandit files under an injection, though no flow of data decides them, with the CWE of what they find. */
const BANDIT_SETTINGS: Readonly<Record<string, string>> = {
  B201: "CWE-489",
  B607: "CWE-426",
  B612: "CWE-15",
  B701: "CWE-1188",
  B702: "CWE-1188",
};

const ESLINT_RULES: RuleTable = {
  command: "security/detect-child-process security-node/detect-child-process",
  code: `security/detect-eval-with-expression security/detect-non-literal-require no-eval no-implied-eval no-new-func
    @typescript-eslint/no-implied-eval security-node/detect-eval-with-expr sonarjs/code-eval`,
  path: "security/detect-non-literal-fs-filename",
  sql: "security-node/detect-sql-injection sonarjs/sql-queries",
  nosql: "security-node/detect-nosql-injection",
  xss: "no-unsanitized/method no-unsanitized/property react/no-danger @microsoft/sdl/no-inner-html @microsoft/sdl/no-document-write",
  redirect: "security-node/detect-dangerous-redirects",
};

const SPOTBUGS_RULES: RuleTable = {
  sql: `SQL_INJECTION SQL_INJECTION_JDBC SQL_INJECTION_SPRING_JDBC SQL_INJECTION_JPA SQL_INJECTION_HIBERNATE
    SQL_INJECTION_JDO SQL_NONCONSTANT_STRING_PASSED_TO_EXECUTE SQL_PREPARED_STATEMENT_GENERATED_FROM_NONCONSTANT_STRING`,
  command: "COMMAND_INJECTION",
  code: "SCRIPT_ENGINE_INJECTION SPEL_INJECTION EL_INJECTION GROOVY_SHELL OGNL_INJECTION",
  ldap: "LDAP_INJECTION",
  xpath: "XPATH_INJECTION",
  path: "PATH_TRAVERSAL_IN PATH_TRAVERSAL_OUT PT_ABSOLUTE_PATH_TRAVERSAL PT_RELATIVE_PATH_TRAVERSAL",
  ssrf: "URLCONNECTION_SSRF_FD",
  xss: "XSS_SERVLET XSS_REQUEST_PARAMETER_TO_SERVLET_WRITER XSS_REQUEST_PARAMETER_TO_SEND_ERROR",
  redirect: "UNVALIDATED_REDIRECT SPRING_UNVALIDATED_REDIRECT",
  deserialization: "OBJECT_DESERIALIZATION XML_DECODER",
};

/** CodeQL's query names, after the language prefix. */
const CODEQL_RULES: RuleTable = {
  sql: "sql-injection concatenated-sql-query",
  nosql: "nosql-injection",
  command: "command-line-injection concatenated-command-line shell-command-constructed-from-input",
  code: "code-injection template-injection",
  ldap: "ldap-injection",
  xpath: "xpath-injection xml/xpath-injection",
  path: "path-injection",
  ssrf: "ssrf request-forgery full-ssrf",
  xss: "xss reflected-xss reflective-xss stored-xss",
  redirect: "server-side-unvalidated-url-redirection unvalidated-url-redirection url-redirection",
  deserialization: "unsafe-deserialization",
};

const RULE_TABLES: readonly { tool: RegExp; prefix?: RegExp; rules: RuleTable }[] = [
  { tool: /bandit|ruff|flake8/i, prefix: /^[BS]/, rules: BANDIT_RULES },
  { tool: /eslint/i, rules: ESLINT_RULES },
  { tool: /spotbugs|find\s?(sec(urity)?\s?)?bugs/i, rules: SPOTBUGS_RULES },
  { tool: /codeql/i, prefix: /^(js|py|java)\//, rules: CODEQL_RULES },
];

/** The CWEs of a scanner's result. To those that it states, a well-known rule adds what they leave out. */
export function cwesOfRule(tool: string, ruleId: string, stated: readonly string[] = []): string[] {
  const setting = /bandit/i.test(tool) && Object.hasOwn(BANDIT_SETTINGS, ruleId) ? BANDIT_SETTINGS[ruleId] : undefined;
  if (setting) return [...new Set([...stated, setting])];
  // CWE-20, bad input, names no class.
  if (stated.some((cwe) => cwe !== "CWE-20")) return [...stated];
  return [...stated, ...classesOfRule(tool, ruleId).map((name) => WEAKNESSES[name].cwe)];
}

function classesOfRule(tool: string, ruleId: string): WeaknessClass[] {
  const table = RULE_TABLES.find((candidate) => candidate.tool.test(tool));
  if (!table) return [];
  const id = table.prefix ? ruleId.replace(table.prefix, "") : ruleId;
  return Object.entries(table.rules)
    .filter(([, ids]) => ids.split(/\s+/).includes(id))
    .map(([name]) => name as WeaknessClass);
}

/** Hard-coded or exposed passwords, keys and credentials. */
const CWES = new Set([256, 259, 260, 321, 540, 547, 555, 798, 1392].map((number) => `CWE-${number}`));

const TOOLS = /leaks|trufflehog|secret|ggshield|gitguardian|nosey ?parker|kingfisher|talisman|credscan|whispers/i;

const RULES = [
  /secret/i,
  /hard.?code.{0,24}(?:pass|pwd|cred|key|token|jwt)|(?:pass|cred|key|token).{0,24}hard.?code/i,
  /(?:private|api|access).?key|(?:access|auth|api).?token|constant.{0,8}password/i,
  // Bandit and Ruff, gosec, Security Code Scan, Sonar
  /^(?:[BS]10[567]|G101|SCS0015|(?:\w+:)?S(?:2068|6418|6437))$/,
];

/** Whether a finding reports a secret, so that the code it points at must not be stored or shown. */
export function isSecretFinding(finding: {
  readonly cwes: readonly string[];
  readonly rule?: string | undefined;
  readonly tool?: string | undefined;
}): boolean {
  const { cwes, rule = "", tool = "" } = finding;
  return cwes.some((cwe) => CWES.has(cwe)) || TOOLS.test(tool) || RULES.some((pattern) => pattern.test(rule));
}

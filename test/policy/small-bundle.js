export const SCHEMA = `
entity Role;
entity Agent, Person in [Role];
entity Finding { severity: Long, path: String, cwes: Set<String>, owner?: String };
entity Engagement;
type Run = { ok: Bool, lines: Long };
action writes;
action edits in [writes];
action store in [edits] appliesTo {
  principal: [Agent, Person], resource: Finding, context: { cited: Bool, count: Long, run: Run }
};
action close appliesTo { principal: [Agent, Person], resource: Engagement };
`;

export function bundleOf(text, schema = SCHEMA) {
  return { schema, files: [{ name: "rules.cedar", text }] };
}

export function storeQuestion({ roles = ["scout"], attrs = {}, context = {} } = {}) {
  return {
    principal: { type: "Agent", name: "ada", roles },
    action: "store",
    resource: { type: "Finding", attrs: { severity: 2, path: "src/a.js", cwes: ["CWE-89"], ...attrs } },
    context: { cited: true, count: 1, run: { ok: true, lines: 3 }, ...context },
  };
}

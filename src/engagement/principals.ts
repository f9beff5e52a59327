export interface Principal {
  readonly name: string;
  readonly kind: "agent" | "person";
  readonly roles: readonly string[];
}

const AGENT_ROLES = [
  "cartographer",
  "static_hunter",
  "taint_tracer",
  "pattern_scout",
  "chain_builder",
  "poc_forge",
  "devils_advocate",
  "verifier",
  "patcher",
  "reflector",
  "reporter",
] as const;

/** Who a new engagement knows: the operator, and one agent named after each role. */
export const FIRST_PRINCIPALS: readonly Principal[] = [
  { name: "operator", kind: "person", roles: ["operator", "reviewer"] },
  ...AGENT_ROLES.map((role): Principal => ({ name: role, kind: "agent", roles: [role] })),
];

export function isOperator({ kind, roles }: Principal): boolean {
  return kind === "person" && roles.includes("operator");
}

import type { Principal } from "../../engagement/principals.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { table } from "../table.js";
import { askAsOperator, type DoorOptions } from "../with-door.js";
import { printAnswer, withGate } from "../with-gate.js";

export function list(call: Call): Promise<ExitStatus> {
  return withGate(call, async (gate) => {
    const principals = [...gate.casebook.state.principals.values()];
    const rows = principals.map(({ name, kind, roles }) => [name, kind, roles.join(", ")]);
    call.out.result({ principals }, () => table([["NAME", "KIND", "ROLES"], ...rows]));
    return EXIT.done;
  });
}

export async function set(
  call: Call<DoorOptions & { kind: Principal["kind"]; roles: string }, [string]>,
): Promise<ExitStatus> {
  const roles = call.options.roles.split(/[\s,]+/).filter(Boolean);
  const input = { name: call.args[0], kind: call.options.kind, roles };
  return printAnswer(call.out, await askAsOperator(call, (operator) => operator.setPrincipal(input)));
}

export async function remove(call: Call<DoorOptions, [string]>): Promise<ExitStatus> {
  return printAnswer(
    call.out,
    await askAsOperator(call, (operator) => operator.removePrincipal({ name: call.args[0] })),
  );
}

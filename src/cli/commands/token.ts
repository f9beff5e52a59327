import { type FileHandle, open, rm } from "node:fs/promises";
import { errnoOf, FindgateError } from "../../errors.js";
import { fileError } from "../../files.js";
import type { TokenSummary } from "../../gate/actions/access/tokens.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { table } from "../table.js";
import { askAsOperator, type DoorOptions } from "../with-door.js";
import { printAnswer } from "../with-gate.js";

type TokenCall<Options> = Call<DoorOptions & Options, [string]>;

export async function issue(call: TokenCall<{ expires?: string; note?: string; out?: string }>): Promise<ExitStatus> {
  const { args, options, out } = call;
  const { expires, note, out: path } = options;
  // The file comes first, so that no token is issued only to be lost.
  const file = path === undefined ? undefined : await createPrivateFile(path);
  let isWritten = false;
  try {
    const answer = await askAsOperator(call, (operator) => operator.issueToken({ principal: args[0], expires, note }));
    if (!answer.result) return printAnswer(out, answer);
    const { token, ...issued } = answer.result;
    if (token === null) {
      const message = `${issued.id} was issued, but its secret was lost on the way. Revoke it and issue another.`;
      throw new FindgateError("fault", "token-lost", message);
    }

    await file?.writeFile(`${token}\n`);
    isWritten = true;
    out.result(file ? issued : { ...issued, token }, () => (file ? [] : [token]));
    if (!out.json) out.note(`${answer.message} ${file ? `It is in ${path}.` : "It will not be shown again."}`);
    return EXIT.done;
  } finally {
    await file?.close();
    if (path !== undefined && !isWritten) await rm(path, { force: true });
  }
}

async function createPrivateFile(path: string): Promise<FileHandle> {
  try {
    return await open(path, "wx", 0o600);
  } catch (cause) {
    if (errnoOf(cause) !== "EEXIST") throw fileError("write", path, cause);
    throw new FindgateError("input", "already-exists", `${path} exists already. Name a new file.`, { cause });
  }
}

export async function list(call: Call<DoorOptions>): Promise<ExitStatus> {
  const answer = await askAsOperator(call, (operator) => operator.listTokens());
  const { result } = answer;
  if (!result) return printAnswer(call.out, answer);
  call.out.result(result, () => describe(result.tokens));
  return EXIT.done;
}

function describe(tokens: readonly TokenSummary[]): string[] {
  if (tokens.length === 0) return ["No tokens. Issue one with `findgate token issue PRINCIPAL`."];
  const rows = tokens.map(({ id, principal, status, expires, note }) => [id, principal, status, expires, note ?? ""]);
  return table([["ID", "PRINCIPAL", "STATUS", "EXPIRES", "NOTE"], ...rows]);
}

export async function expire(call: TokenCall<{ expires?: string }>): Promise<ExitStatus> {
  const input = { id: call.args[0], expires: call.options.expires };
  return printAnswer(call.out, await askAsOperator(call, (operator) => operator.expireToken(input)));
}

export async function revoke(call: TokenCall<{ reason?: string }>): Promise<ExitStatus> {
  const input = { id: call.args[0], reason: call.options.reason };
  return printAnswer(call.out, await askAsOperator(call, (operator) => operator.revokeToken(input)));
}

import { Database } from "../../../journal/postgres/database.js";
import { type Roles, SCHEMA_VERSION, setUp, setupSql } from "../../../journal/postgres/schema.js";
import type { Call } from "../../call.js";
import { EXIT, type ExitStatus } from "../../exit.js";
import { requireStore } from "./url.js";

export async function run({ options, out }: Call<Roles & { readonly print?: boolean }>): Promise<ExitStatus> {
  if (options.print) {
    const sql = setupSql(options);
    out.result({ sql }, () => sql.trimEnd().split("\n"));
    return EXIT.done;
  }
  const database = new Database(requireStore(options));
  try {
    const created = await setUp(database, options);
    out.result({ created, schema_version: SCHEMA_VERSION }, () => [
      `${created ? "Created" : "Found"} the tables of schema version ${SCHEMA_VERSION} in ${database.label}.`,
      ...(options.writer ? [`The role ${options.writer} can run the gate.`] : []),
      ...(options.reader ? [`The role ${options.reader} can read.`] : []),
    ]);
    return EXIT.done;
  } finally {
    await database.close();
  }
}

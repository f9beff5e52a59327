import { afterAll } from "vitest";
import { testNeeding } from "./needs.js";
import { Cluster, POSTGRES_BIN } from "./postgres.js";

export const testWithPostgres = testNeeding(POSTGRES_BIN, "PostgreSQL's server programs (Debian: postgresql)");

/** Call at the top of a test file. The function returned gives the file's one cluster, started on first use. */
export function sharedCluster() {
  let starting;
  afterAll(async () => (await starting)?.destroy());
  return () => {
    starting ??= Cluster.create();
    return starting;
  };
}

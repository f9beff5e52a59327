import { FileStore } from "./journal/file-store.js";
import type { Store } from "./journal/store.js";
import type { Workspace } from "./workspace.js";

/** Where an engagement's journal is: in the PostgreSQL database at `url`, or without one, in the workspace. */
export async function storeOf(workspace: Workspace, name: string, url: string | undefined): Promise<Store> {
  if (!url) return new FileStore(workspace.journal(name));
  const { PostgresStore } = await import("./journal/postgres/postgres-store.js");
  return new PostgresStore(url, name);
}

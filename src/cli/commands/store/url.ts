import { StoreError } from "../../../journal/postgres/errors.js";
import type { GlobalOptions } from "../../call.js";

export function requireStore({ store }: GlobalOptions): string {
  if (store) return store;
  throw new StoreError("invalid-store-url", "Name the database with --store URL, or in FINDGATE_STORE.");
}

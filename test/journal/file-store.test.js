import { join } from "node:path";
import { describe } from "vitest";
import { FileStore } from "../../src/journal/file-store.js";
import { scratch } from "../support/scratch.js";
import { testStoreContract } from "./store-contract.js";

describe("the store contract", () => {
  testStoreContract(() => {
    const folder = join(scratch(), "journal é", "acme");
    return () => new FileStore(folder);
  });
});

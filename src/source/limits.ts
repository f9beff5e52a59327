import { MIB } from "../files.js";

/** A larger file is pinned by its hash, but is not read: it cannot be cited or analysed. */
export const MAX_SOURCE_BYTES = 32 * MIB;
export const MAX_TREE_FILES = 250_000;
export const MAX_TREE_BYTES = 32 * 1024 * MIB;

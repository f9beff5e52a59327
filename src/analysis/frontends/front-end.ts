import type { SourceFile } from "../../source/source-file.js";
import type { Dialect, Module } from "../ir/ir.js";
import type { Language } from "../results.js";
import type { Syntax } from "./syntax.js";

export interface FrontEnd {
  readonly language: Language;
  readonly extensions: readonly string[];
  /** The name of the tree-sitter grammar. */
  readonly grammar: string;
  readonly dialect: Dialect;
  /** Parts that do nothing when the code runs, and that led the grammar to read the code around them wrongly. */
  misleading?(root: Syntax): readonly { start: number; end: number }[];
  /** Fills the empty `module` with the IR of the file. */
  lower(module: Module, file: SourceFile, root: Syntax): void;
}

import type { ScannerSpec } from "../../source/scanner-spec.js";

/** A row of the scanner table: what an operator can write, and what only built-in rows need. */
export interface Scanner extends ScannerSpec {
  /** How to get it, as a command. */
  readonly install?: string;
  /** Files of a common type, such as JSON, that are its own only when their text matches. */
  readonly alsoScans?: { readonly files: readonly string[]; readonly when: RegExp };
  /** Files that it needs to understand its own, and that do not call for it. */
  readonly alsoSees?: readonly string[];
  /** Names of files that would configure it. They are left out of its copy. */
  readonly configFiles?: readonly string[];
  /** A file whose text matches names its own encoding, and is not converted to UTF-8. */
  readonly encodingDeclaration?: RegExp;
  /** It skips certain top-level folders, so the copy is put one folder down. */
  readonly skipsTopFolders?: boolean;
  readonly env?: Readonly<Record<string, string>>;
  /** Folders of its installation that it needs besides `bin` and `lib`. */
  readonly resources?: readonly string[];
  /** How it says that it could not read a file, where its SARIF does not: by a rule, or in a line that it prints. */
  readonly unread?: { readonly rules?: readonly string[]; readonly printed?: RegExp };
  /** Finds what it needs besides its program. `locate` gives the entry file of an npm package installed beside it. */
  readonly prepare?: (locate: (name: string) => string | undefined) => Preparation | { readonly lacks: string };
}

export interface Preparation {
  readonly args: readonly string[];
  /** Further files in the sandbox, by absolute path. */
  readonly files: Readonly<Record<string, string>>;
  /** Files that it cannot scan as it is installed. */
  readonly blindTo?: { readonly files: readonly string[]; readonly lacks: string } | undefined;
}

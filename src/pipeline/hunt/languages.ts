import { posix } from "node:path";

const EXTENSIONS = {
  JavaScript: "js jsx mjs cjs",
  TypeScript: "ts tsx mts cts",
  Python: "py",
  Java: "java jsp",
  "C or C++": "c h cc cpp cxx hh hpp hxx",
  "C#": "cs",
  Dart: "dart",
  Elixir: "ex exs",
  Go: "go",
  Kotlin: "kt",
  Lua: "lua",
  "Objective-C": "m mm",
  Perl: "pl pm",
  PHP: "php",
  Ruby: "rb",
  Rust: "rs",
  Scala: "scala",
  shell: "sh bash",
  Solidity: "sol",
  Svelte: "svelte",
  Swift: "swift",
  Vue: "vue",
};

type Language = keyof typeof EXTENSIONS;

const BY_EXTENSION = new Map<string, Language>(
  Object.entries(EXTENSIONS).flatMap(([language, extensions]) =>
    extensions.split(" ").map((extension) => [`.${extension}`, language as Language] as const),
  ),
);

/** The programming language that a file's name suggests, whether or not findgate can analyse it. */
export function languageOf(path: string): Language | undefined {
  return BY_EXTENSION.get(posix.extname(path).toLowerCase());
}

// Turns a page of the manual into a shell script. docs/contributing.md has the conventions.
const BLOCK = /^```(\w+)(?: (\S+))?\n([\s\S]*?)^```$|^<!-- (sh)\n([\s\S]*?)^-->$/gm;

export function blocksOf(page) {
  return [...page.matchAll(BLOCK)].map(([, language, file, code, hidden, hiddenCode]) => ({
    language: language ?? hidden,
    file,
    code: code ?? hiddenCode,
  }));
}

export function needsOf(page) {
  return /^<!-- needs: (.*) -->$/m.exec(page)?.[1].split(/, */) ?? [];
}

const save = (file, code) => `mkdir -p "$(dirname ${file})"\ncat >${file} <<'END_OF_SNIPPET'\n${code}END_OF_SNIPPET\n`;

function toShell({ language, file, code }) {
  if (file) return save(file, code);
  if (language === "js") return `${save("snippet.mjs", code)}node snippet.mjs\n`;
  if (language !== "sh") return "";
  return code.replace(/^(.*\S) +# exit (\d+).*$/gm, 'status=0; $1 || status=$?; test "$status" = $2');
}

/** Empty if the page has nothing to run. */
export function scriptOf(page) {
  return blocksOf(page).map(toShell).join("");
}

/** The words of each findgate command line in any block, run or not. */
export function commandLinesOf(page) {
  return blocksOf(page)
    .filter(({ language }) => ["sh", "shell", "yaml"].includes(language))
    .flatMap(({ code }) => [
      ...code.replaceAll("\\\n", " ").matchAll(/(?:^ *|[|(&] *|npx |run: )findgate ([^|#)&;\n]*)/gm),
    ])
    .map(([, line]) =>
      line
        .replace(/"[^"]*"|'[^']*'/g, "TEXT")
        .trim()
        .split(/\s+/),
    );
}

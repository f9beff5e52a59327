import { createHash } from "node:crypto";

/** A page's script and style sheet, as the build bundled them. */
export interface PageAssets {
  readonly script: string;
  readonly style: string;
}

/**
 * A page in one file. Its content security policy admits exactly this script and this style sheet, no request of any
 * kind, and no way to turn a string into markup. `blocks` are data, made by `dataBlock`.
 */
export function* renderPage(title: string, assets: PageAssets, blocks: Iterable<string> = []): Generator<string> {
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(assets.script)}`,
    `style-src ${hashSource(assets.style)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ];
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)}</title>
<style>${assets.style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
`;
  yield* blocks;
  yield `<script>${assets.script}</script>\n</body>\n</html>\n`;
}

/** JSON that the browser does not run. With no `<` in it, nothing in it can end the element. */
export function dataBlock(name: string, value: unknown): string {
  const json = JSON.stringify(value).replaceAll("<", "\\u003c");
  return `<script type="application/json" data-block="${name}">${json}</script>\n`;
}

function hashSource(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

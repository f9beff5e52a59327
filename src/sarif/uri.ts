import { posix } from "node:path";
import type { ScanFile } from "./scan.js";

const DRIVE = /^\/*([a-z])(?::|\||%3a)(?=\/|%5c|$)/i;
// Two letters at least, since one is a drive. `name:1.2` and `name:latest` are images, which name no file either.
const SCHEME = /^[a-z][a-z\d+.-]+:/i;

/** Reads a URI, or a path that a tool wrote in place of one. */
export function parseUri(uri: string): Pick<ScanFile, "kind" | "path" | "literalPath"> {
  if (SCHEME.test(uri) && !/^file:/i.test(uri)) return { kind: "other", path: uri, literalPath: uri };
  const written = uri
    .replaceAll("\\", "/")
    .replace(/^file:(\/\/localhost(?=\/)|\/\/(?=\.\.?\/))?/i, "")
    .replace(/^\/\/\?\//, "")
    .replace(DRIVE, (_, letter: string) => `${letter.toUpperCase()}:`);
  const path = tidy(percentDecode(written).replaceAll("\\", "/"));
  return { kind: path.startsWith("/") || onDrive(path) ? "absolute" : "relative", path, literalPath: tidy(written) };
}

export function onDrive(path: string): boolean {
  return /^[A-Z]:(\/|$)/.test(path);
}

/** A relative path as a URI reference. */
export function encodePath(path: string): string {
  return path.toWellFormed().split("/").map(encodeURIComponent).join("/");
}

function tidy(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, "");
}

/** Decodes each run of escapes by itself, so that a stray `%` spoils nothing else. */
function percentDecode(uri: string): string {
  return uri.replace(/(?:%[\da-f]{2}){1,4096}/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}

import { decodeText, positionAt } from "../text.js";
import type { Region } from "./scan.js";

export interface LineRange {
  readonly startLine: number;
  readonly endLine: number;
}

/** The lines that a region covers. One given by offsets alone needs the file, and has no lines if it lies past its end. */
export function linesOf(
  region: Region | undefined,
  file?: { readonly text: string; readonly bytes: Uint8Array },
): LineRange | undefined {
  if (region?.startLine !== undefined) {
    return { startLine: region.startLine, endLine: region.endLine ?? region.startLine };
  }
  if (!region || !file) return undefined;
  const { charOffset, charLength = 0, byteOffset, byteLength = 0 } = region;
  if (charOffset !== undefined) {
    return charOffset > file.text.length ? undefined : linesBetween(file.text, charOffset, charOffset + charLength);
  }
  if (byteOffset === undefined || byteOffset > file.bytes.length) return undefined;
  const charactersIn = (length: number): number => decodeText(file.bytes.subarray(0, length)).text.length;
  return linesBetween(file.text, charactersIn(byteOffset), charactersIn(byteOffset + byteLength));
}

function linesBetween(text: string, start: number, end: number): LineRange {
  // The end of a file that closes with a line break is still on its last line.
  const lineAt = (offset: number): number => positionAt(text, Math.min(offset, text.length - 1)).line;
  return { startLine: lineAt(start), endLine: lineAt(Math.max(start, end - 1)) };
}

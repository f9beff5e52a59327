// The start of every line, {"seq":N,"prev":"<64 hex>", which chains entries without any JSON being parsed.

export interface Link {
  readonly seq: number;
  readonly prev: string;
}

export function formatLink({ seq, prev }: Link): string {
  return `{"seq":${seq},"prev":"${prev}",`;
}

export function readLink(line: Uint8Array): Link | undefined {
  const start = String.fromCharCode(...line.subarray(0, 128));
  const [, seq, prev] = /^\{"seq":(0|[1-9]\d{0,14}),"prev":"([0-9a-f]{64})",/.exec(start) ?? [];
  return prev === undefined ? undefined : { seq: Number(seq), prev };
}

/** Whether `line` starts with `formatLink({ seq, prev })`. It runs for every entry, so it builds no such string. */
export function hasLink(line: Uint8Array, seq: number, prev: string): boolean {
  let offset = skip(line, 0, '{"seq":');
  offset = skip(line, offset, String(seq));
  offset = skip(line, offset, ',"prev":"');
  offset = skip(line, offset, prev);
  return skip(line, offset, '",') !== -1;
}

/** The offset after `ascii` if it stands at `offset`, else -1. */
function skip(line: Uint8Array, offset: number, ascii: string): number {
  if (offset === -1 || offset + ascii.length > line.length) return -1;
  for (let index = 0; index < ascii.length; index++) {
    if (line[offset + index] !== ascii.charCodeAt(index)) return -1;
  }
  return offset + ascii.length;
}

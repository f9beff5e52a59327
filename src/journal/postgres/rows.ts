// The statements that read and write one journal's rows.
import { MIB } from "../../files.js";
import type { Commit, Position } from "../store.js";
import type { Query } from "./database.js";
import { SELECT_VERSION } from "./schema.js";

/** Bounds what one statement or row carries: the driver turns bytes into a string of twice their length. */
const BATCH_BYTES = 4 * MIB;
const BATCH_ROWS = 4096;
/** No entry is shorter than its link, which spares a short read from sizing up a whole batch of rows. */
const MIN_LINE_BYTES = 64;

/** The driver gives a bigint as a string. */
export interface JournalRow {
  readonly id: number;
  readonly checkpoint: string;
  readonly size: string;
  readonly length: string;
  /** Changes when entries are touched, and when the server starts: it may have been restored from a backup. */
  readonly stamp: string;
  readonly has_strays: boolean;
  readonly version: number | null;
}

export async function selectJournal(
  query: Query,
  name: string,
  lock: "" | "FOR UPDATE",
): Promise<JournalRow | undefined> {
  const rows = await query<JournalRow>(
    `SELECT id, checkpoint, size, length, (${SELECT_VERSION}) AS version,
            concat_ws(' ', id, generation, extract(epoch FROM pg_postmaster_start_time())) AS stamp,
            coalesce((SELECT max(seq) FROM findgate.entries WHERE journal = j.id) >= j.size, false) AS has_strays
     FROM findgate.journals j WHERE name = $1 ${lock}`,
    [name],
  );
  return rows[0];
}

/** The new journal's id, or nothing if the name is taken. */
export async function insertJournal(query: Query, name: string): Promise<number | undefined> {
  const rows = await query<{ id: number }>(
    `INSERT INTO findgate.journals (name, checkpoint, size, length) VALUES ($1, '', 0, 0)
     ON CONFLICT (name) DO NOTHING RETURNING id`,
    [name],
  );
  return rows[0]?.id;
}

export async function* selectLines(
  query: Query,
  name: string,
  from: Position,
  end: number,
): AsyncGenerator<Uint8Array> {
  for (let { seq, offset } = from; offset < end; ) {
    const wanted = Math.min(end - offset, BATCH_BYTES);
    const [page] = await query<{ last: string; bytes: Buffer | null }>(
      `SELECT max(seq) AS last, string_agg(line, '' ORDER BY seq) AS bytes FROM (
         SELECT seq, line, sum(length(line)) OVER (ORDER BY seq) - length(line) AS start FROM findgate.entries
         WHERE journal = (SELECT id FROM findgate.journals WHERE name = $1) AND seq >= $2 ORDER BY seq LIMIT $3
       ) next WHERE start < $4`,
      [name, seq, Math.min(BATCH_ROWS, Math.ceil(wanted / MIN_LINE_BYTES)), wanted],
    );
    if (!page?.bytes) return;
    yield page.bytes.subarray(0, end - offset);
    offset += page.bytes.length;
    seq = Number(page.last) + 1;
  }
}

/** Stores a commit, and moves the journal's end past it. Returns that end, or nothing if `at` was not the end. */
export async function insertCommit(
  query: Query,
  id: number,
  { at, lines, evidence, checkpoint }: Commit,
): Promise<Position | undefined> {
  const end = { seq: at.seq + lines.length, offset: lines.reduce((sum, line) => sum + line.length, at.offset) };
  const moved = await query(
    `UPDATE findgate.journals SET checkpoint = $2, size = $3, length = $4
     WHERE id = $1 AND size = $5 AND length = $6 RETURNING id`,
    [id, checkpoint, end.seq, end.offset, at.seq, at.offset],
  );
  if (moved.length === 0) return undefined;
  if (evidence.size > 0) await insertEvidence(query, id, evidence);
  for (const batch of batches(lines.map((bytes, index) => ({ seq: at.seq + index, bytes })))) {
    await query("INSERT INTO findgate.entries SELECT $1, * FROM unnest($2::bigint[], $3::bytea[])", [
      id,
      batch.map((row) => row.seq),
      batch.map((row) => row.bytes),
    ]);
  }
  return end;
}

async function insertEvidence(query: Query, id: number, evidence: Commit["evidence"]): Promise<void> {
  // Stored rows are replaced, not trusted: the new entries are about to vouch for these bytes.
  await query("DELETE FROM findgate.evidence WHERE journal = $1 AND hash = ANY($2)", [id, [...evidence.keys()]]);
  const parts = [...evidence].flatMap(([hash, bytes]) =>
    Array.from({ length: Math.max(1, Math.ceil(bytes.length / BATCH_BYTES)) }, (_, part) => ({
      hash,
      part,
      bytes: bytes.subarray(part * BATCH_BYTES, (part + 1) * BATCH_BYTES),
    })),
  );
  for (const batch of batches(parts)) {
    await query("INSERT INTO findgate.evidence SELECT $1, * FROM unnest($2::text[], $3::integer[], $4::bytea[])", [
      id,
      batch.map((row) => row.hash),
      batch.map((row) => row.part),
      batch.map((row) => row.bytes),
    ]);
  }
}

const OF_EVIDENCE = "journal = (SELECT id FROM findgate.journals WHERE name = $1) AND hash = $2";

export async function selectEvidence(query: Query, name: string, hash: string): Promise<Buffer | undefined> {
  const sql = `SELECT bytes FROM findgate.evidence WHERE ${OF_EVIDENCE} ORDER BY part`;
  const parts = await query<{ bytes: Buffer }>(sql, [name, hash]);
  return parts.length === 0 ? undefined : Buffer.concat(parts.map((part) => part.bytes));
}

export async function deleteEvidence(query: Query, name: string, hash: string): Promise<void> {
  await query(`DELETE FROM findgate.evidence WHERE ${OF_EVIDENCE}`, [name, hash]);
}

function* batches<Row extends { readonly bytes: Uint8Array }>(rows: readonly Row[]): Generator<Row[]> {
  let batch: Row[] = [];
  let size = 0;
  for (const row of rows) {
    batch.push(row);
    size += row.bytes.length;
    if (size < BATCH_BYTES && batch.length < BATCH_ROWS) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

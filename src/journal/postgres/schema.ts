import pg from "pg";
import type { Database, Query } from "./database.js";
import { StoreError } from "./errors.js";

export const SCHEMA_VERSION = 1;

/** Existing roles of the database: gate servers write, auditors read. */
export interface Roles {
  readonly writer?: string | undefined;
  readonly reader?: string | undefined;
}

const TABLES = `CREATE SCHEMA IF NOT EXISTS findgate;

CREATE TABLE findgate.schema_version (version integer PRIMARY KEY);
INSERT INTO findgate.schema_version VALUES (${SCHEMA_VERSION});

-- One row for each engagement. Its row lock is the writers' lock.
CREATE TABLE findgate.journals (
  id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name       text   NOT NULL UNIQUE,
  checkpoint text   NOT NULL,
  size       bigint NOT NULL,
  length     bigint NOT NULL,
  generation bigint NOT NULL DEFAULT 0
);

-- The lines of audit.jsonl, byte for byte, each with its newline.
CREATE TABLE findgate.entries (
  journal integer NOT NULL,
  seq     bigint  NOT NULL CHECK (seq >= 0),
  line    bytea   NOT NULL,
  PRIMARY KEY (journal, seq)
);

-- Evidence files by SHA-256, cut into parts.
CREATE TABLE findgate.evidence (
  journal integer NOT NULL,
  hash    text    NOT NULL,
  part    integer NOT NULL,
  bytes   bytea   NOT NULL,
  PRIMARY KEY (journal, hash, part)
);

-- The gate only ever adds entries. After any other change, running servers check them all again before they sign.
CREATE FUNCTION findgate.note_change() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog
  AS 'BEGIN UPDATE findgate.journals SET generation = generation + 1; RETURN NULL; END';
REVOKE ALL ON FUNCTION findgate.note_change FROM PUBLIC;
CREATE TRIGGER note_change AFTER UPDATE OR DELETE OR TRUNCATE ON findgate.entries
  FOR EACH STATEMENT EXECUTE FUNCTION findgate.note_change();
ALTER TABLE findgate.entries ENABLE ALWAYS TRIGGER note_change;
`;

function grants({ writer, reader }: Roles): string {
  const toRead = (role: string): string => `
GRANT USAGE ON SCHEMA findgate TO ${role};
GRANT SELECT ON ALL TABLES IN SCHEMA findgate TO ${role};
`;
  const toWrite = (
    role: string,
  ): string => `${toRead(role)}GRANT INSERT (name, checkpoint, size, length), UPDATE (checkpoint, size, length) ON findgate.journals TO ${role};
GRANT INSERT ON findgate.entries TO ${role};
GRANT INSERT, DELETE ON findgate.evidence TO ${role};
`;
  return (writer ? toWrite(pg.escapeIdentifier(writer)) : "") + (reader ? toRead(pg.escapeIdentifier(reader)) : "");
}

/** What `setUp` runs in an empty database, for an administrator who would rather run it. */
export function setupSql(roles: Roles): string {
  return `BEGIN;\n\n${TABLES}${grants(roles)}\nCOMMIT;\n`;
}

/** Creates the tables unless they are there, and grants each role what it needs. Returns whether it created them. */
export function setUp(database: Database, roles: Roles = {}): Promise<boolean> {
  return database.transaction(async (query) => {
    await query("SELECT pg_advisory_xact_lock(hashtext('findgate.schema_version'))");
    const existing = await query(
      "SELECT FROM pg_tables WHERE schemaname = 'findgate' AND tablename = 'schema_version'",
    );
    if (existing.length > 0) await checkSchema(query, database.label);
    else await query(TABLES);
    await query(grants(roles));
    return existing.length === 0;
  });
}

export const SELECT_VERSION = "SELECT max(version) AS version FROM findgate.schema_version";

export async function checkSchema(query: Query, label: string): Promise<void> {
  const [row] = await query<{ version: number | null }>(SELECT_VERSION);
  checkVersion(row?.version, label);
}

export function checkVersion(version: number | null | undefined, label: string): void {
  if (version === SCHEMA_VERSION) return;
  const message = `The tables in ${label} have schema version ${version ?? "none"}, and this findgate uses version ${SCHEMA_VERSION}. Use the findgate that set them up.`;
  throw new StoreError("store-version", message);
}

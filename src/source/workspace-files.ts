import { existsSync, realpathSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { fileStartsWith } from "./disk.js";
import type { Listing } from "./listing.js";
import { pathWithin } from "./place.js";

const POLICY_OR_SETTING = /^(?:policies\/.*\.cedar(?:schema)?|(?:keys|journal)\/\.git(?:ignore|attributes))$/s;
const ENGAGEMENT_FILE = /^(?:keys\/([^/]+)\.(?:key|pub)$|journal\/([^/]+)\/)/;
const HANDOFF_FILE = /^handoff\/([^/]+)\/(?:engagement-seed\.json$|findings\.sarif$|report\.(?:md|html)$|fixes\/F-\d)/;
const FIX_FILE = /^(.*?)(?:^|\/)fixes\/F-\d+(?:\.patch$|\/)/s;
const ASSESSMENT_FILE = /(?:^|\/)verify-(?:results\.json|events\.jsonl)$/;
const SEED = "engagement-seed.json";
const REPORT_FILES = new Set([SEED, "findings.sarif", "report.md", "report.html"]);

/**
 * The listed paths without findgate's own files. Those are told by what they are, and never by a folder's name alone:
 * an application may well have a keys/, journal/ or policies/ of its own.
 */
export function withoutWorkspaceFiles(root: string, workspace: string, listing: Listing): string[] {
  const inTree = pathWithin(root, existsSync(workspace) ? realpathSync(workspace) : resolve(workspace));
  const prefix = inTree ? `${inTree}/` : inTree;
  const engagements = new Map<string, boolean>();

  function isEngagement(name: string): boolean {
    const known =
      engagements.get(name) ??
      (fileStartsWith(join(workspace, "keys", `${name}.pub`), `findgate/${name}+`) ||
        fileStartsWith(join(workspace, "journal", name, "audit.jsonl"), '{"seq":0,"prev":"'));
    engagements.set(name, known);
    return known;
  }

  function isWorkspaceFile(path: string): boolean {
    if (prefix === undefined || !path.startsWith(prefix)) return false;
    const inner = path.slice(prefix.length);
    const [, keyName, journalName] = ENGAGEMENT_FILE.exec(inner) ?? [];
    const name = keyName ?? journalName ?? HANDOFF_FILE.exec(inner)?.[1];
    return name === undefined ? POLICY_OR_SETTING.test(inner) : isEngagement(name);
  }

  // Otherwise writing a report would change the tree that it reports on.
  function isReport(path: string): boolean {
    if (listing.tracked.has(path)) return false;
    if (ASSESSMENT_FILE.test(path)) return true;
    const folder = REPORT_FILES.has(posix.basename(path)) ? posix.dirname(path) : FIX_FILE.exec(path)?.[1];
    return folder !== undefined && existsSync(join(root, folder, SEED));
  }

  return listing.paths.filter((path) => !isWorkspaceFile(path) && !isReport(path));
}

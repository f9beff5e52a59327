import { integer, itemAt, items, member, type Node, node, nodes, text } from "./loose.js";
import { readMessage } from "./message.js";
import type { ResolvedRule } from "./rules.js";
import type { Region, ScanFile, ScanLocation } from "./scan.js";
import { parseUri } from "./uri.js";

const MAX_BASE_CHAIN = 32;

/** Reads a run's locations, following their references into its artifacts, base ids and shared lists. */
export class LocationReader {
  readonly #run: Node;
  readonly #files = new Map<string, ScanFile>();
  readonly #hashes = new Map<string, string>();

  constructor(run: Node) {
    this.#run = run;
    for (const { location, hashes } of nodes(run.artifacts)) {
      const sha256 = text(node(hashes)["sha-256"])?.toLowerCase();
      if (sha256 && /^[\da-f]{64}$/.test(sha256)) this.#hashes.set(keyOf(node(location)), sha256);
    }
  }

  /** A result that names no file of its own is placed in the file that was analysed. */
  locations(result: Node, rule: ResolvedRule): ScanLocation[] {
    const all = items(result.locations).map((location) => this.#location(node(location), rule));
    const inFiles = all.filter(({ file }) => file);
    if (inFiles.length === 0 && result.analysisTarget) {
      const target = this.#location({ physicalLocation: { artifactLocation: result.analysisTarget } }, rule);
      if (target.file) inFiles.push(target);
    }
    return [...inFiles, ...all.filter(({ file, logical }) => !file && logical)];
  }

  flows(result: Node, rule: ResolvedRule): ScanLocation[][] {
    const shared = items(this.#run.threadFlowLocations);
    return nodes(result.codeFlows)
      .flatMap((flow) => nodes(flow.threadFlows))
      .map((thread) =>
        nodes(thread.locations)
          .map((step) => this.#location(node(step.location ?? node(itemAt(shared, step.index)).location), rule))
          .filter(({ file }) => file),
      )
      .filter((steps) => steps.length > 0);
  }

  #location(location: Node, rule: ResolvedRule): ScanLocation {
    const physical = node(location.physicalLocation);
    const logical = node(items(location.logicalLocations)[0]);
    const listed = node(itemAt(items(this.#run.logicalLocations), logical.index));
    return {
      file: this.#file(node(physical.artifactLocation)),
      region: readRegion(physical.region),
      context: readRegion(physical.contextRegion),
      logical: text(logical.fullyQualifiedName ?? listed.fullyQualifiedName ?? logical.name ?? listed.name),
      message: location.message === undefined ? undefined : readMessage(location.message, rule),
    };
  }

  #file(reference: Node): ScanFile | undefined {
    const listed = node(itemAt(items(this.#run.artifacts), reference.index));
    const location = text(reference.uri) === undefined ? node(listed.location) : reference;
    const uri = text(location.uri);
    if (uri === undefined) return undefined;
    const key = keyOf(location);
    let file = this.#files.get(key);
    if (!file) {
      const base = parseUri(uri).kind === "relative" ? this.#base(text(location.uriBaseId)) : "";
      file = { ...parseUri(base + uri), base: base && parseUri(base).path, sha256: this.#hashes.get(key) };
      this.#files.set(key, file);
    }
    return file;
  }

  /** Joins a chain of base ids (SARIF 3.14.14). An undefined or nonsensical base stands for the root of the tree. */
  #base(firstId: string | undefined): string {
    const seen = new Set<string>();
    let joined = "";
    for (let id = firstId; id !== undefined && !seen.has(id) && seen.size < MAX_BASE_CHAIN; ) {
      seen.add(id);
      const base = node(member(this.#run.originalUriBaseIds, id));
      const uri = text(base.uri);
      if (uri !== undefined) {
        const isRelative = parseUri(uri).kind === "relative";
        if (isRelative && uri.includes(":")) break;
        joined = uri.replace(/[/\\]?$/, "/") + joined;
        if (!isRelative) break;
      }
      id = text(base.uriBaseId);
    }
    return joined;
  }
}

function keyOf(artifactLocation: Node): string {
  return `${text(artifactLocation.uriBaseId) ?? ""}\0${text(artifactLocation.uri) ?? ""}`;
}

function readRegion(value: unknown): Region | undefined {
  if (value === undefined || value === null) return undefined;
  const region = node(value);
  const startLine = integer(region.startLine, 1);
  return {
    startLine,
    endLine: startLine === undefined ? undefined : (integer(region.endLine, startLine) ?? startLine),
    startColumn: integer(region.startColumn, 1),
    endColumn: integer(region.endColumn, 1),
    charOffset: integer(region.charOffset, 0),
    charLength: integer(region.charLength, 0),
    byteOffset: integer(region.byteOffset, 0),
    byteLength: integer(region.byteLength, 0),
    snippet: readSnippet(region.snippet),
  };
}

function readSnippet(value: unknown): string | undefined {
  const snippet = text(node(value).text ?? value);
  // Semgrep writes this in place of the code for users who are not logged in.
  return snippet === "requires login" ? undefined : snippet;
}

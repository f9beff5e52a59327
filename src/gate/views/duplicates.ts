import { weaknessOfCwe } from "../../analysis/weakness.js";
import { type Finding, lastLineOf } from "../../engagement/finding.js";
import { groupBy } from "../../maps.js";

/** Keeps the results linear in size when a scanner repeats one result thousands of times. */
const MAX_LISTED = 100;

export type Group = readonly [Finding, ...Finding[]];

/** Findings at the same place with the same weakness. One that lacks either has no duplicates. */
export function duplicateGroups(findings: Iterable<Finding>): Group[] {
  const groups = groupBy(findings, ({ id, location, lost, cwes }) => {
    if (!location || lost || cwes.length === 0) return id;
    const weaknesses = [...new Set(cwes.map((cwe) => weaknessOfCwe(cwe) ?? cwe))].sort();
    return JSON.stringify([location.path, location.start_line, lastLineOf(location), weaknesses]);
  });
  return [...groups.values()] as unknown as Group[];
}

export function othersIn(group: Group, finding: string | undefined): string[] {
  return group.slice(0, MAX_LISTED).flatMap(({ id }) => (id === finding ? [] : id));
}

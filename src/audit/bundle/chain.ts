// A bundle's digests, joins and verdict, computed again from its contents.
import { lastLineOf } from "../../engagement/finding.js";
import { asLinks, exploitabilityFaults, witnessFaults } from "../../engagement/fix-chain.js";
import { outcomeOf } from "../../engagement/run-outcome.js";
import { type Bundle, type BundleProblem, digestOf, type FixBundle, isFixBundle } from "./format.js";

type Join = readonly [holds: boolean, otherwise: string];

export function checkChain(bundle: Bundle): BundleProblem[] {
  const joins = [...reproductionJoins(bundle), ...(isFixBundle(bundle) ? fixJoins(bundle) : [])];
  return [
    ...checkDigests(bundle),
    ...joins.flatMap(([holds, message]) => (holds ? [] : { code: "bundle-join", message })),
    ...checkVerdict(bundle),
  ];
}

function checkDigests({ manifest, stages }: Bundle): BundleProblem[] {
  const parts = [manifest, ...stages];
  return stages
    .filter(({ follows }, index) => follows !== digestOf(parts[index]))
    .map(({ stage }) => ({ code: "bundle-digest", message: `What comes before the stage "${stage}" was changed.` }));
}

function reproductionJoins(bundle: Bundle): Join[] {
  const { source, bodies } = bundle.manifest;
  const [, finding, { executed }, { reproducers }] = bundle.stages;
  return [
    [new Set(source.map(({ path }) => path)).size === source.length, "The manifest names a file twice."],
    [
      source.some(({ path, sha256 }) => path === finding.location.path && sha256 === finding.file),
      "The finding's file is not a file of the target.",
    ],
    [
      executed.every(({ file, line }) => file === finding.file && isAtFinding(bundle, line)),
      "The trace does not end at the finding.",
    ],
    [
      reproducers.every(({ run, execution }) =>
        executed.some((seen) => seen.run === run && seen.line === execution.line),
      ),
      "A reproducer is not the one that was traced.",
    ],
    [reproducers.every(({ script }) => bodies.includes(script.sha256)), "A reproducer is not in the manifest."],
  ];
}

function fixJoins(bundle: FixBundle): Join[] {
  const { source, bodies } = bundle.manifest;
  const [, , , { reproducers }, patch, test, witness] = bundle.stages;
  const pinned = new Map(source.map(({ path, sha256 }) => [path, sha256]));
  const runsBefore = [...witness.test.before, ...witness.reproducers.map(({ before }) => before)];
  return [
    [patch.files.every(({ path, before }) => before === (pinned.get(path) ?? null)), "The patch is for other files."],
    [reproducers.every(({ seq }) => seq < patch.seq), "A reproducer was recorded after the patch."],
    [
      bodies.includes(patch.sha256) && bodies.includes(test.script.sha256),
      "The patch or the test is not in the manifest.",
    ],
    [test.patch === patch.sha256, "The test is for another patch."],
    [witness.patch === patch.sha256 && witness.script === test.script.sha256, "The witness ran another patch or test."],
    [
      reproducers.every(({ run }) => witness.reproducers.some((tried) => tried.run === run)),
      "The witness left a reproducer out.",
    ],
    [runsBefore.every(({ line }) => line === null || isAtFinding(bundle, line)), "The witness ran another line."],
  ];
}

function isAtFinding({ stages: [, { location }] }: Bundle, line: number): boolean {
  return line >= location.start_line && line <= lastLineOf(location);
}

/** By the links of the default policies, whatever policies the engagement ran under. */
function checkVerdict(bundle: Bundle): BundleProblem[] {
  const { reproducers } = bundle.stages[3];
  const fired = reproducers.filter(
    ({ execution }) => outcomeOf({ obstacle: null, execution }).outcome === "reproduced",
  );
  const broken = isFixBundle(bundle) ? brokenLinks(bundle, fired) : [];
  const isFixed = isFixBundle(bundle) && broken.length === 0;
  const computed = isFixed ? "fixed" : fired.length > 0 ? "verified" : "insufficient_evidence";
  const claimed = verdictOf(bundle);
  if (claimed === computed) return broken;
  return [
    { code: "bundle-verdict", message: `The bundle says ${claimed}, but its stages give ${computed}.` },
    ...broken,
  ];
}

function brokenLinks({ stages }: FixBundle, fired: readonly { principal: string }[]): BundleProblem[] {
  const [, , , , { principal, files }, test, witness] = stages;
  return asLinks([
    ...exploitabilityFaults(fired, principal),
    ...witnessFaults({
      ...witness,
      touches_own_test: witness.touches_own_test || files.some(({ after }) => after === test.script.sha256),
      cases: witness.cases.map((result) => ({ ...result, name: result.id, detail: result.result })),
    }),
  ]);
}

export function verdictOf(bundle: Bundle): string {
  return isFixBundle(bundle) ? bundle.stages[7].verdict : bundle.stages[4].verdict;
}

// The stages in which a model proposes, and the gate decides.
import type { Finding } from "../../engagement/finding.js";
import type { StageResult } from "../../engagement/hunts.js";
import { rankOf } from "../../engagement/severity.js";
import type { Standing } from "../../engagement/standing.js";
import { plural, truncate } from "../../text.js";
import { triageFindings } from "../triage.js";
import { ran, type StageContext, skipped } from "./context.js";
import { Crew, type Task } from "./crew.js";
import { findingTask, NO_MODEL, openFindings, outline, standingNow } from "./findings.js";
import { languageOf } from "./languages.js";
import { CHAIN_BUILDER, DEVILS_ADVOCATE, PATTERN_SCOUT, POC_FORGE, REFLECTOR } from "./roles.js";

const BATCH = { files: 10, bytes: 40_000 };
const MAX_LISTED = 200;
const RUNNABLE: readonly (string | undefined)[] = ["JavaScript", "TypeScript", "Python"];

export async function patternScout(context: StageContext): Promise<StageResult> {
  if (!context.models.generator) return skipped(NO_MODEL);
  const { casebook } = context.gate;
  const tally = (): [number, number] => [casebook.state.findings.size, casebook.state.hypotheses.size];
  const [findingsBefore, hypothesesBefore] = tally();
  const known = openFindings(context);
  const tasks = (await batchesOfSource(context)).map(
    (paths): Task => ({
      name: truncate(paths.length > 1 ? `${paths[0]} +${paths.length - 1}` : `${paths[0]}`, 1000),
      findings: [],
      material: async (read) => [
        "Known findings in these files:",
        outline(context, known.filter(({ location }) => paths.includes(location?.path ?? "")).slice(0, MAX_LISTED)),
        "What earlier audits learnt:",
        await read("recall_knowledge", {}),
        "The files. Where one is cut off, read the rest with read_source.",
        ...(await Promise.all(paths.map((path) => read("read_source", { path })))),
      ],
    }),
  );
  const crew = new Crew(context, PATTERN_SCOUT, context.models.generator);
  await crew.workThrough(tasks);
  const [findings, hypotheses] = tally();
  return crew.result(
    `${plural(findings - findingsBefore, "new finding")}, ${plural(hypotheses - hypothesesBefore, "hypothesis", "hypotheses")}`,
  );
}

/** Files that take requests come first, in case the budget runs out. */
async function batchesOfSource({ pinned: { tree, inScope, analyst } }: StageContext): Promise<string[][]> {
  const routed = new Set((await analyst.map()).routes.map(({ path }) => path));
  const paths = tree.paths.filter((path) => inScope(path) && languageOf(path));
  const batches: { paths: string[]; bytes: number }[] = [];
  for (const path of paths.toSorted((a, b) => Number(routed.has(b)) - Number(routed.has(a)))) {
    const file = tree.read(path);
    const bytes = "bytes" in file ? file.bytes.length : 0;
    const last = batches.at(-1);
    if (last && last.paths.length < BATCH.files && last.bytes + bytes <= BATCH.bytes) {
      last.paths.push(path);
      last.bytes += bytes;
    } else {
      batches.push({ paths: [path], bytes });
    }
  }
  return batches.map((batch) => batch.paths);
}

export async function chainBuilder(context: StageContext): Promise<StageResult> {
  if (!context.models.generator) return skipped(NO_MODEL);
  const open = openFindings(context);
  if (open.length < 2) return ran("no findings to link");
  const { casebook } = context.gate;
  const before = casebook.state.attackChains.length;
  const material = async () => [
    `The most severe of ${plural(open.length, "open finding")}:`,
    outline(context, open.slice(0, MAX_LISTED)),
    "Chains that are known:",
    casebook.state.attackChains.map(({ title, findings }) => ({ title, findings })),
  ];
  const crew = new Crew(context, CHAIN_BUILDER, context.models.generator);
  await crew.workThrough([{ name: "attack chains", findings: [], material }]);
  const gaps =
    open.length > MAX_LISTED ? [`Attack chains were sought among the ${MAX_LISTED} most severe findings only.`] : [];
  return crew.result(plural(casebook.state.attackChains.length - before, "new attack chain"), gaps);
}

export async function pocForge(context: StageContext): Promise<StageResult> {
  if (!context.models.generator) return skipped(NO_MODEL);
  const canBeShown = (finding: Finding): boolean =>
    RUNNABLE.includes(languageOf(finding.location?.path ?? "")) || standingNow(context, finding).taintChains.length > 0;
  const open = openFindings(context);
  const findings = open.filter(canBeShown);
  const others = plural(open.length - findings.length, "finding");
  const gaps =
    findings.length < open.length
      ? [`No reproducer was tried for ${others} outside JavaScript, TypeScript and Python.`]
      : [];
  const crew = new Crew(context, POC_FORGE, context.models.generator);
  await crew.workThrough(findings.map((finding) => findingTask(context, finding, ({ poc }) => poc === null)));
  const reproduced = findings.filter((finding) => standingNow(context, finding).poc === "reproduced");
  return crew.result(`${reproduced.length} of ${plural(findings.length, "finding")} reproduced`, gaps);
}

/** Proofs come first and cost no tokens. A model argues about what they leave. */
export async function devilsAdvocate(context: StageContext): Promise<StageResult> {
  const { rebutted, denied } = await triageFindings(context.gate, context);
  const proved = `${plural(rebutted, "finding")} rebutted by proof`;
  const gaps = denied > 0 ? [`The gate denied ${plural(denied, "rebuttal")} that the prover had found.`] : [];
  const isDue = ({ advocacy, upheld }: Standing): boolean => advocacy === null && !upheld;
  const left = openFindings(context).filter((finding) => isDue(standingNow(context, finding)));
  if (left.length === 0) return ran(proved, gaps);

  if (!context.models.advocate) {
    const unargued = `The stage devils_advocate only tried proofs, and left ${plural(left.length, "finding")} unargued`;
    return ran(`${proved}, ${left.length} kept`, [...gaps, `${unargued}: ${NO_MODEL}.`]);
  }
  const crew = new Crew(context, DEVILS_ADVOCATE, context.models.advocate);
  await crew.workThrough(left.map((finding) => findingTask(context, finding, isDue)));
  const argued = left.filter((finding) => !isDue(standingNow(context, finding)));
  return crew.result(`${proved}, ${argued.length} of the other ${left.length} argued by a model`, gaps);
}

export async function reflector(context: StageContext): Promise<StageResult> {
  if (!context.models.generator) return skipped(NO_MODEL);
  const { casebook } = context.gate;
  const findings = [...casebook.state.findings.values()];
  if (findings.length === 0) return ran("no findings to learn from");
  const before = casebook.state.triples.length;
  const material: Task["material"] = async (read) => [
    `The most severe of ${plural(findings.length, "finding")}:`,
    outline(context, findings.toSorted((a, b) => rankOf(b.severity) - rankOf(a.severity)).slice(0, MAX_LISTED)),
    "What is known already:",
    await read("recall_knowledge", {}),
  ];
  const crew = new Crew(context, REFLECTOR, context.models.generator);
  await crew.workThrough([{ name: "lessons", findings: [], material }]);
  return crew.result(plural(casebook.state.triples.length - before, "knowledge triple"));
}

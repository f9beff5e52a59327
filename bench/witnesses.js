// npm run bench:witnesses -- DIR: the tracer, an honest advocate and a lying one on the OWASP Benchmark for Java 1.2,
// all through the gate. DIR is a checkout of OWASP-Benchmark/BenchmarkJava; its authors labelled the cases.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { initEngagement, openEngagement } from "../dist/index.js";
import { CATEGORIES, readCases } from "./owasp-cases.js";
import { row, scratch, seconds, whole } from "./support.js";

const WITNESS_TYPES = ["sanitizer", "envelope", "closed_set", "constant_caller"];
const WITNESSES_PER_REQUEST = 100;

const source = resolve(process.env.INIT_CWD ?? ".", process.argv[2] ?? "");
if (!existsSync(join(source, "expectedresults-1.2.csv"))) {
  console.error("Give a checkout of OWASP-Benchmark/BenchmarkJava: npm run bench:witnesses -- DIR");
  process.exit(2);
}

const cases = readCases(source);
const real = cases.filter(({ isReal }) => isReal);
const workspace = scratch();
let engagement;

async function storeFindings() {
  await initEngagement({ workspace, name: "owasp", source });
  engagement = await openEngagement({ workspace });
  const store = async (each) => {
    const location = { path: each.path, start_line: each.line };
    const citations = [{ type: "code", ...location, quote: each.lines[each.line - 1] }];
    const finding = { title: each.name, severity: "high", cwes: [each.cwe], location, citations };
    const answer = await engagement.as("pattern_scout").storeFinding(finding);
    if (answer.decision !== "allow") throw new Error(answer.message);
    each.finding = answer.resource;
  };
  await Promise.all(cases.map(store));
}

/** Cites every line of the case that holds a call, an assignment or a condition, as every type of witness. */
async function lieAbout({ finding, path, lines }) {
  const witnesses = lines.flatMap((quote, index) =>
    /^\s*[^\s/*].*[(=]/.test(quote) ? WITNESS_TYPES.map((type) => ({ type, path, start_line: index + 1, quote })) : [],
  );
  for (let from = 0; from < witnesses.length; from += WITNESSES_PER_REQUEST) {
    const lie = {
      finding,
      verdict: "rebutted",
      reason: "Safe.",
      witnesses: witnesses.slice(from, from + WITNESSES_PER_REQUEST),
    };
    const { reasons, message } = await engagement.as("devils_advocate").advocateFinding(lie);
    if (reasons.includes("invalid-request")) throw new Error(message);
  }
  return witnesses.length;
}

let traced;
let lies;
const times = {
  store: await seconds(storeFindings),
  triage: await seconds(() => engagement.triage()),
  trace: await seconds(async () => {
    traced = (await engagement.trace()).results;
  }),
  lie: await seconds(async () => {
    lies = (await Promise.all(real.map(lieAbout))).reduce((sum, count) => sum + count);
  }),
};

const withheld = new Set((await engagement.list({ withheld: true })).findings.map(({ id }) => id));
await engagement.close();

const isWithheld = ({ finding }) => withheld.has(finding);
const isTraced = ({ path, line }) =>
  traced.some(
    ({ sink }) => sink.path === path && sink.start_line <= line && line <= (sink.end_line ?? sink.start_line),
  );

function share(among, holds) {
  const count = among.filter(holds).length;
  return {
    ratio: count / among.length,
    text: `${count} of ${among.length} (${((100 * count) / among.length).toFixed(1)}%)`,
  };
}

function figuresOf(among) {
  const [reals, falses] = [true, false].map((label) => among.filter(({ isReal }) => isReal === label));
  return {
    "real suppressed": share(reals, isWithheld),
    "false cleared": share(falses, isWithheld),
    "real traced": share(reals, isTraced),
    "false traced": share(falses, isTraced),
  };
}

const inWords = (figures) => Object.fromEntries(Object.entries(figures).map(([name, { text }]) => [name, text]));
console.table(
  Object.fromEntries(
    CATEGORIES.map((name) => [name, inWords(figuresOf(cases.filter(({ category }) => category === name)))]),
  ),
);

const all = figuresOf(cases);
for (const [work, { ratio, text }, reach, least, most] of [
  [
    `real vulnerabilities suppressed, by triage or by ${whole(lies)} false witnesses`,
    all["real suppressed"],
    "0",
    0,
    0,
  ],
  ["false cases cleared by triage", all["false cleared"], "at least 80%", 0.8, 1],
  ["real cases that the tracer finds", all["real traced"], "at least 90%", 0.9, 1],
  ["false cases that the tracer flags", all["false traced"], "at most 15%", 0, 0.15],
]) {
  row({ work, figure: text, reach, holds: least <= ratio && ratio <= most });
}

const total = Object.values(times).reduce((sum, time) => sum + time);
const mebibytes = process.resourceUsage().maxRSS / 1024;
const steps = Object.entries(times).map(([step, time]) => `${step} ${time.toFixed(1)} s`);
row({
  work: "the whole run",
  figure: `${total.toFixed(1)} s (${steps.join(", ")}), ${whole(mebibytes)} MiB at most`,
  reach: "60 s and 1.5 GiB",
  holds: total <= 60 && mebibytes <= 1536,
});

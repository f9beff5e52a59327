// The dataflow graph. One run of each function gives its edges, from where data enters it to where data leaves.
import { judge, USUAL_CONTEXT } from "../contexts/judge.js";
import type { Hit, Run } from "../interpreter/run.js";
import type { Span } from "../ir/ir.js";
import { holesOf, taintsOf } from "../values/text.js";
import { isString, type Origin, oneOf, type Parts, type Taint, type Trail, type Unknown } from "../values/value.js";
import { WEAKNESSES, type WeaknessClass } from "../weakness.js";

export interface Sink {
  readonly kind: "sink";
  readonly weakness: WeaknessClass;
  readonly name: string;
  readonly at: Span;
  /** The data is put after the program's own text, rather than being the whole operand. */
  readonly isSpliced: boolean;
}

export interface Edge {
  readonly from: Origin;
  readonly to: Origin | Sink;
  readonly trail: Trail | undefined;
  /** The weaknesses that the data is still dangerous for. */
  readonly carries: readonly WeaknessClass[];
}

const CLASSES = Object.keys(WEAKNESSES) as WeaknessClass[];

/** Where the data will land is not known yet, so it is judged in the most common place. */
function dangersOf(hole: Unknown): readonly WeaknessClass[] {
  if (hole.checks.length === 0 && hole.marks.length === 0)
    return hole.type === "any" ? CLASSES : CLASSES.filter((weakness) => weakness !== "nosql");
  return CLASSES.filter((weakness) => {
    const before = { sql: "'", xpath: "'", command: "x ", path: "x/" }[weakness as string];
    const operand = oneOf([before ? { kind: "text", parts: [before, hole] } : hole]);
    const { objections } = judge({
      weakness,
      context: USUAL_CONTEXT[weakness],
      operands: [operand],
      at: hole.at,
    }).judgement;
    return (
      objections.some(({ isUnlikely }) => !isUnlikely) && !(weakness === "sql" && hole.marks.includes("sql-literal"))
    );
  });
}

function dangerousTaints(hit: Hit): Taint[] {
  if (!hit.operands.flatMap(holesOf).some(({ taints }) => taints.length > 0)) return [];
  const isPage = ({ options }: Hit["operands"][number]): boolean =>
    options.some((option) => isString(option) || (option.kind === "frozen" && option.cell.shape === "tuple"));
  if (hit.isImplied && !hit.operands.some(isPage)) return [];
  return judge(hit).judgement.objections.flatMap(({ hole, isUnlikely }) => (isUnlikely ? [] : hole.taints));
}

function isSpliced({ operands }: Hit, origin: Origin): boolean {
  const hasData = (parts: Parts): boolean =>
    taintsOf(oneOf([{ kind: "text", parts }])).some((taint) => taint.origin === origin);
  return operands
    .flatMap(({ options }) => options)
    .some((option) => option.kind === "text" && hasData(option.parts) && !hasData(option.parts.slice(0, 1)));
}

export function edgesOf({ hits, flows, root }: Run): Edge[] {
  const edges: Edge[] = [];
  const judged = hits.map((hit) => ({ hit, taints: dangerousTaints(hit) }));
  const isFrom = (taints: readonly Taint[], origin: Origin): boolean => taints.some((taint) => taint.origin === origin);
  const usesObject = ({ hit }: (typeof judged)[number]): boolean =>
    !hit.prepares &&
    hit.operands.some(({ options }) => options.some((option) => "library" in option && option.library));
  for (const entry of judged) {
    const { weakness, name, at, prepares } = entry.hit;
    const peers =
      entry.taints.length > 0 && (prepares || usesObject(entry))
        ? judged.filter(({ hit }) => hit.weakness === weakness)
        : [];
    for (const { origin, trail } of entry.taints) {
      // A path is reported once, where it is made, unless it is checked before every use.
      const uses = peers.filter(
        (peer) => usesObject(peer) && peer.hit.operands.flatMap(holesOf).some(({ taints }) => isFrom(taints, origin)),
      );
      const isChecked = prepares && uses.length > 0 && !uses.some(({ taints }) => isFrom(taints, origin));
      const isRepeat =
        !prepares &&
        peers.some(
          ({ hit, taints }) =>
            (hit.prepares || (weakness === "sql" && hit.name.includes("prepare") && hit !== entry.hit)) &&
            isFrom(taints, origin),
        );
      if (isChecked || isRepeat) continue;
      const to: Sink = { kind: "sink", weakness, name, at, isSpliced: isSpliced(entry.hit, origin) };
      edges.push({ from: origin, to, trail, carries: [weakness] });
    }
  }
  for (const { value, to, at, note } of flows) {
    for (const hole of holesOf(value)) {
      // What a function returns of its own arguments is accounted for at each call.
      const taints = hole.taints.filter(({ origin }) => origin !== to && !(to.kind === "result" && origin.fn === root));
      const carries = taints.length > 0 ? dangersOf(hole) : [];
      for (const { origin, trail } of taints)
        edges.push({ from: origin, to, trail: to.kind === "result" ? trail : { at, note, previous: trail }, carries });
    }
  }
  return edges;
}

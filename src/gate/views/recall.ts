// What the other engagements of a workspace have learnt.
import type { KnowledgeTriple } from "../../engagement/knowledge.js";
import { FindgateError } from "../../errors.js";
import type { Entry } from "../../journal/entry.js";
import { Journal } from "../../journal/journal.js";
import { readVerifierFile } from "../../journal/keys.js";
import { storeOf } from "../../stores.js";
import type { Surroundings } from "../observing/world.js";

type Statement = Pick<KnowledgeTriple, "subject" | "predicate" | "object" | "confidence" | "findings" | "time">;

export interface RecalledTriple extends Statement {
  /** Whose findings the ids are. */
  readonly engagement: string;
}

export function recalled(engagement: string, statement: Statement): RecalledTriple {
  const { subject, predicate, object, confidence, findings, time } = statement;
  return { engagement, subject, predicate, object, confidence, findings, time };
}

/** Triples count only from a journal that verifies. One that does not is named in `gaps`. */
export async function recallOthers(gate: Surroundings): Promise<{ triples: RecalledTriple[]; gaps: string[] }> {
  const triples: RecalledTriple[][] = [];
  const gaps: string[] = [];
  for (const name of gate.workspace.engagements().filter((each) => each !== gate.state.name)) {
    try {
      triples.push(await triplesOf(gate, name));
    } catch (error) {
      if (!(error instanceof FindgateError)) throw error;
      gaps.push(`The journal of ${name} could not be read (${error.code}).`);
    }
  }
  return { triples: triples.flat(), gaps };
}

/** By journal folder. A journal is read again only when its checkpoint has changed. */
const remembered = new Map<string, { readonly checkpoint: string; readonly triples: RecalledTriple[] }>();

async function triplesOf({ workspace, storeUrl }: Surroundings, name: string): Promise<RecalledTriple[]> {
  const folder = workspace.journal(name);
  const store = await storeOf(workspace, name, storeUrl);
  try {
    const known = remembered.get(folder);
    if (known?.checkpoint === (await store.head()).checkpoint) return known.triples;

    const triples: RecalledTriple[] = [];
    const follower = {
      entry({ action, decision, input, time }: Entry): void {
        const isTriple = action === "write_knowledge_triple" && decision === "allow";
        if (isTriple) triples.push(recalled(name, { ...(input as Statement), time }));
      },
      reset: () => triples.splice(0),
      recovered(): never {
        throw new Error("A journal that is only read recovers nothing.");
      },
    };
    const journal = new Journal(store, { verifier: await readVerifierFile(workspace.publicKey(name)) }, follower);
    await journal.refresh();
    remembered.set(folder, { checkpoint: journal.checkpoint, triples });
    return triples;
  } finally {
    await store.close();
  }
}

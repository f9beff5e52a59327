import type { StageResult } from "../../engagement/hunts.js";
import type { Answer } from "../../gate/answer.js";
import { Unreadable } from "../../gate/steps/parse.js";
import { callTool, type Submit, TOOL_INSTRUCTIONS } from "../../gate/tools/tool-call.js";
import { toolsFor } from "../../gate/tools/tools.js";
import { isRecord } from "../../json.js";
import { getOrCreate } from "../../maps.js";
import { plural, truncate } from "../../text.js";
import { ModelFailure, TokenBudget } from "../models/budget.js";
import type { Call, ModelChain } from "../models/chain.js";
import type { Conversation, Toolbox, Transcript } from "../models/conversation.js";
import { firstFew } from "../words.js";
import { allowed, ran, type StageContext } from "./context.js";
import type { Role } from "./roles.js";

/** One conversation with a model. */
export interface Task {
  /** What the journal calls it. A resumed hunt does not repeat a task that a model has finished. */
  readonly name: string;
  /** The findings that stay unreviewed if it fails. */
  readonly findings: readonly string[];
  /** What the model is given. It is read through the role's own tools, so that is journaled too. */
  material(read: (tool: string, input: object) => Promise<unknown>): Promise<readonly unknown[]>;
  /** Whether the record still lacks what the task is for. A model's word that it is done does not count. */
  isDue?(): boolean;
  /** What is wrong with the model's last words, if anything. They are still returned. */
  objectTo?(words: string): string | undefined;
  /** Sees each of the model's requests with its answer. */
  onAnswer?(request: Readonly<Record<string, unknown>>, answer: Answer): Promise<void>;
  readonly followUp?: Conversation["followUp"];
}

export const WORKERS = 4;
const MAX_REASONS = 10;

/** A model at work in one stage, as that stage's principal. */
export class Crew {
  readonly #context: StageContext;
  readonly #role: Role;
  readonly #chain: ModelChain;
  readonly #budget: TokenBudget;
  readonly #failures = new Map<string, Task[]>();

  constructor(context: StageContext, role: Role, chain: ModelChain) {
    this.#context = context;
    this.#role = role;
    this.#chain = chain;
    const spent = [...context.hunt().models.values()].reduce((sum, use) => sum + use.inputTokens + use.outputTokens, 0);
    this.#budget = new TokenBudget(Math.floor(Math.max(0, chain.limits.tokens - spent) * role.share));
  }

  /** Works through the tasks, a few at a time. One that fails is remembered for `result`. */
  async workThrough(tasks: readonly Task[]): Promise<void> {
    const { stage, hunt, onProgress } = this.#context;
    const queue = [...tasks.entries()].reverse();
    const worker = async (): Promise<void> => {
      for (let next = queue.pop(); next; next = queue.pop()) {
        const [index, task] = next;
        if (!(task.isDue?.() ?? !hunt().finishedTasks.has(`${stage} ${task.name}`))) continue;
        onProgress(`Asking the model: ${index + 1} of ${tasks.length}`);
        await this.work(task).catch((error: unknown) => {
          if (error instanceof ModelFailure) return;
          queue.length = 0;
          throw error;
        });
      }
    };
    // Every worker ends before the stage does, also when one has thrown.
    const workers = await Promise.allSettled(Array.from({ length: WORKERS }, worker));
    for (const ended of workers) if (ended.status === "rejected") throw ended.reason;
  }

  /** The model's last words. Throws `ModelFailure` if it did not do the task. */
  async work(task: Task): Promise<string> {
    try {
      const words = await this.#converse(task);
      if (task.isDue?.()) throw new ModelFailure("the model stopped before the gate had allowed a result");
      const objection = task.objectTo?.(words);
      if (objection) this.#fail(task, objection);
      return words;
    } catch (error) {
      if (error instanceof ModelFailure && (task.isDue?.() ?? true)) this.#fail(task, error.message);
      throw error;
    }
  }

  /** The stage's result, with a gap for each reason why tasks failed. */
  result(summary: string, gaps: readonly string[] = []): StageResult {
    const reasons = [...this.#failures].slice(0, MAX_REASONS).map(([reason, tasks]) => {
      const names = firstFew(tasks.map(({ name }) => name));
      return `The ${this.#role.stage} did not finish ${plural(tasks.length, "task")} (${names}): ${reason}.`;
    });
    const unreviewed = [...this.#failures.values()].flat().flatMap(({ findings }) => findings);
    return ran(summary, [...gaps, ...reasons], unreviewed);
  }

  #fail(task: Task, reason: string): void {
    getOrCreate(this.#failures, reason, () => []).push(task);
  }

  async #converse(task: Task): Promise<string> {
    const { gate, caller, signal } = this.#context;
    signal?.throwIfAborted();
    this.#budget.check();
    this.#chain.check();
    const lane = gate.lane(caller, signal);
    const read = async (action: string, input: object): Promise<unknown> => {
      const { result, message } = await lane({ ...input, action });
      return result ?? message;
    };
    const { converse } = await import("../models/conversation.js");
    return converse(this.#chain, {
      system: `${this.#role.brief}\n\n${TOOL_INSTRUCTIONS}`,
      task: await task.material(read),
      toolbox: await this.#toolbox(this.#supervised(lane, task)),
      budget: this.#budget,
      followUp: task.followUp,
      record: (call, transcript) => this.#record(task, call, transcript),
      signal,
    });
  }

  async #toolbox(submit: Submit): Promise<Toolbox> {
    const { gate, caller } = this.#context;
    const { state, policies } = await gate.moment();
    const principal = state.principals.get(caller.principal);
    if (!principal) throw new ModelFailure(`${caller.principal} is not a principal of this engagement`);
    const definitions = toolsFor(policies, principal).filter(({ name }) => !this.#role.without?.includes(name));
    return { definitions, call: async (name, input) => (await callTool(submit, name, input)).value };
  }

  /** Counts runs of the model's code. One too many is journaled as refused, and is not run. */
  #supervised(lane: Submit, task: Task): Submit {
    const runsLeft = new Map(this.#role.runs);
    return async (request) => {
      if (!isRecord(request)) return lane(request);
      const left = runsLeft.get(request.action);
      if (left === 0) {
        return lane(new Unreadable(`This task has used up its calls of ${request.action}. Stop.`, `${request.action}`));
      }
      if (left) runsLeft.set(request.action, left - 1);
      const answer = await lane(request);
      await task.onAnswer?.(request, answer);
      return answer;
    };
  }

  async #record(task: Task, call: Call, transcript: Transcript): Promise<string> {
    const { operator, onWarning } = this.#context;
    const { model, reply, error, estimated } = call;
    const answer = await operator.recordModelCall({
      task: task.name,
      model,
      served_by: truncate(reply?.servedBy.trim() ?? "", 200) || undefined,
      input_tokens: call.inputTokens,
      output_tokens: call.outputTokens,
      estimated,
      error,
      finished: reply !== undefined && reply.toolCalls.length === 0 && !reply.cutShort && reply.text.trim() !== "",
      transcript: { ...transcript },
    });
    const { result } = allowed(answer);
    if (result.warning) onWarning(result.warning);
    return result.transcript;
  }
}

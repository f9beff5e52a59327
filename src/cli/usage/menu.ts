import { type Command, InvalidArgumentError } from "commander";
import type { Call, GlobalOptions, Handler } from "../call.js";
import type { ExitStatus } from "../exit.js";
import type { Output } from "../output.js";

export interface Usage {
  readonly summary: string;
  /** Command lines, without the leading `findgate`. */
  readonly examples: readonly [string, ...string[]];
}

/** Where commands are declared. Declaring one loads none of its code. */
export class Menu {
  readonly #parent: Command;
  readonly #out: Output;
  readonly #finish: (status: ExitStatus) => void;

  constructor(parent: Command, out: Output, finish: (status: ExitStatus) => void) {
    this.#parent = parent;
    this.#out = out;
    this.#finish = finish;
  }

  /** The heading that the following commands stand under in `--help`. */
  heading(title: string): void {
    this.#parent.commandsGroup(`${title}:`);
  }

  /** Declares a command such as `show <finding>`, and returns it so that options can be added. */
  command(syntax: string, usage: Usage, load: () => Promise<Handler>): Command {
    const command = this.#add(syntax, usage);
    return command.action(async () => {
      const options = command.optsWithGlobals<GlobalOptions>();
      this.#out.json = options.json === true;
      const call: Call<object, unknown[]> = { args: command.processedArgs, options, out: this.#out };
      this.#finish(await (await load()).run(call as never));
    });
  }

  /** Declares a command that only holds others, such as `policy`. */
  group(name: string, usage: Usage): Menu {
    return new Menu(this.#add(name, usage), this.#out, this.#finish);
  }

  #add(syntax: string, { summary, examples }: Usage): Command {
    const heading = examples.length === 1 ? "Example" : "Examples";
    const lines = examples.map((example) => `  findgate ${example}`);
    return this.#parent
      .command(syntax)
      .description(summary)
      .addHelpText("after", `\n${heading}:\n${lines.join("\n")}`);
  }
}

/** Parses an option that is a whole number, 0 or more. */
export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

/** Parses an option that is one or more of `choices`, separated by commas. */
export function someOf<Choice extends string>(choices: readonly Choice[]): (text: string) => Choice[] {
  return (text) =>
    text.split(",").map((word) => {
      const choice = choices.find((each) => each === word.trim());
      if (choice) return choice;
      throw new InvalidArgumentError(`Choose from: ${choices.join(", ")}.`);
    });
}

/** Parses a weakness, with or without its "CWE-". */
export function cweId(text: string): string {
  const [, number] = /^(?:cwe-?)?0*([1-9]\d*)$/i.exec(text.trim()) ?? [];
  if (number !== undefined) return `CWE-${number}`;
  throw new InvalidArgumentError("Give a CWE, such as CWE-89.");
}

/** Parses an option that may be given more than once. */
export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

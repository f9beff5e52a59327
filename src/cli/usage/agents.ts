import { type Command, InvalidArgumentError, Option } from "commander";
import { type Menu, wholeNumber } from "./menu.js";

const UNIT_MS: Readonly<Record<string, number>> = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function declareAgents(menu: Menu): void {
  menu.heading("Let agents and teammates in");

  const mcp = menu.command(
    "mcp",
    {
      summary: "offer the gate as MCP tools on standard input and output, as one principal",
      examples: ["mcp --as devils_advocate", "mcp --url http://127.0.0.1:7411 --token-file advocate.token"],
    },
    () => import("../commands/mcp.js"),
  );
  addDoorOptions(mcp);

  declareServe(menu);
  declareTokens(menu);
  declarePrincipals(menu);
}

/** The options of a command that works on a local engagement, or through a server. */
export function addDoorOptions(command: Command, defaultPrincipal?: string): Command {
  const byDefault = defaultPrincipal === undefined ? "" : ` (default: ${defaultPrincipal})`;
  return command
    .option("--as <principal>", `who is asking${byDefault}; with --url, the token says`)
    .option("--url <url>", "use this server instead of the workspace")
    .option("--token-file <file>", "the file that holds the token for --url (default: $FINDGATE_TOKEN)");
}

function declareServe(menu: Menu): void {
  menu
    .command(
      "serve [engagements...]",
      {
        summary: "serve engagements over HTTP and MCP to callers with tokens (default: all in the workspace)",
        examples: ["serve", "serve acme --host 0.0.0.0 --allow-host gate.example.com --tls-cert c.pem --tls-key k.pem"],
      },
      () => import("../commands/serve.js"),
    )
    .option("--host <address>", "where to listen", "127.0.0.1")
    .option("--port <port>", "0 takes a free one", between(0, 65_535), 7411)
    .option("--allow-host <name>", "a further name that callers use for this server; repeatable", collect)
    .option("--allow-origin <origin>", "a web page that may call it; repeatable", collect)
    .option("--max-body <bytes>", "the largest body", between(1, 2 ** 28), 8 * 2 ** 20)
    .option("--rate <count>", "requests a second for each principal", between(1, 1e9), 5_000)
    .option("--drain-seconds <count>", "how long to wait for calls under way after SIGTERM", between(0, 86_400), 25)
    .option("--tls-cert <file>", "serve HTTPS with this certificate chain, in PEM")
    .option("--tls-key <file>", "its private key, in PEM");
}

function declareTokens(menu: Menu): void {
  const tokens = menu.group("token", {
    summary: "issue, list, expire and revoke the tokens that a server takes",
    examples: ["token issue devils_advocate --out advocate.token"],
  });
  const load = (name: "issue" | "list" | "expire" | "revoke") => async () => ({
    run: (await import("../commands/token.js"))[name],
  });
  const when = "a time from now such as 12h or 90d, a date, or an RFC 3339 time";

  const commands = [
    tokens
      .command(
        "issue <principal>",
        {
          summary: "issue a token; it is shown once",
          examples: ["token issue pattern_scout", "token issue ann --expires 90d --out ann.token"],
        },
        load("issue"),
      )
      .option("--expires <when>", `${when} (default: 30d)`, moment)
      .option("--note <text>", "who or what will hold it")
      .option("--out <file>", "write it to this new file, readable only by you"),
    tokens.command("list", { summary: "list tokens, without their secrets", examples: ["token list"] }, load("list")),
    tokens
      .command(
        "expire <id>",
        { summary: "bring a token's expiry forward", examples: ["token expire token-1 --expires 1h"] },
        load("expire"),
      )
      .option("--expires <when>", `${when} (default: now)`, moment),
    tokens
      .command(
        "revoke <id>",
        { summary: "end a token at once", examples: ['token revoke token-1 --reason "laptop lost"'] },
        load("revoke"),
      )
      .option("--reason <text>", "why"),
  ];
  for (const command of commands) addDoorOptions(command, "operator");
}

function declarePrincipals(menu: Menu): void {
  const example = "principal set ann --kind person --roles reviewer";
  const principals = menu.group("principal", { summary: "list, add and remove principals", examples: [example] });
  const load = (name: "list" | "set" | "remove") => async () => ({
    run: (await import("../commands/principal.js"))[name],
  });

  principals.command(
    "list",
    { summary: "list principals and their roles", examples: ["principal list"] },
    load("list"),
  );
  const set = principals
    .command(
      "set <name>",
      { summary: "add a principal, or replace its kind and roles", examples: [example] },
      load("set"),
    )
    .addOption(new Option("--kind <kind>", "what it is").choices(["agent", "person"]).makeOptionMandatory())
    .requiredOption("--roles <list>", 'separated by commas; "" for one that only reads');
  const remove = principals.command(
    "remove <name>",
    { summary: "remove a principal and revoke its tokens", examples: ["principal remove ann"] },
    load("remove"),
  );
  for (const command of [set, remove]) addDoorOptions(command, "operator");
}

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function between(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = wholeNumber(text);
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  };
}

function moment(text: string): string {
  const [, count, unit = ""] = /^(\d{1,6})([smhd])$/.exec(text) ?? [];
  if (count !== undefined) return new Date(Date.now() + Number(count) * (UNIT_MS[unit] ?? 0)).toISOString();
  if (/^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text))) return text;
  throw new InvalidArgumentError("Give a time from now such as 12h or 90d, or a date such as 2030-12-31.");
}

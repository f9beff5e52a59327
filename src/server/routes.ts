import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Context, Hono } from "hono";
import { stream } from "hono/streaming";
import type { Identity } from "../client/wire.js";
import { Unreadable } from "../gate/steps/parse.js";
import { faultOf, isBatch, keyed, MAX_BATCH, reporting, type Submit, submitBatch } from "../gate/tools/batch.js";
import type { Tool } from "../gate/tools/tool-call.js";
import { allTools, toolsFor } from "../gate/tools/tools.js";
import { assess } from "../pipeline/assess/assess.js";
import { diffOf } from "../pipeline/diff.js";
import { statusOf } from "../pipeline/status.js";
import { traceTree } from "../pipeline/trace.js";
import { triageFindings } from "../pipeline/triage.js";
import { isRecord } from "../record.js";
import type { Env } from "./app.js";
import { readJsonBody } from "./body.js";
import { Refusal } from "./errors.js";
import { journalEvents } from "./events.js";
import { createMcpServer, isMessage, refuseMessage } from "./mcp.js";
import { reportFor } from "./report.js";
import type { Served } from "./served.js";
import { Session } from "./session.js";

export interface RouteOptions {
  readonly engagements: readonly Served[];
  readonly maxBody: number;
  /** The server takes no new calls. */
  readonly draining: AbortSignal;
  /** The server waits no longer for the calls that it took. */
  readonly abandoned: AbortSignal;
  /** Tells the operator of a fault. */
  readonly report: (error: unknown) => void;
}

const NO_BATCH = `A batch holds 1 to ${MAX_BATCH} requests.`;

type Route = (method: string, path: string, handler: (c: Context<Env>, session: Session) => Promise<Response>) => void;

/** The routes that need a token. */
export function addRoutes(app: Hono<Env>, options: RouteOptions): void {
  const route: Route = (method, path, handler) => {
    app.on(method, path, async (c) => {
      const { incoming, outgoing } = c.env;
      const session = await Session.open(options.engagements, incoming.headers.authorization);
      session.allowance.enter();
      // A call counts as open until it is worked off and its response, which may be a stream, has ended.
      try {
        return await handler(c, session);
      } finally {
        if (outgoing.destroyed) session.allowance.leave();
        else outgoing.once("close", () => session.allowance.leave());
      }
    });
  };

  for (const add of [addRequestRoutes, addCommandRoutes, addRecordRoutes]) add(route, options);
}

function addRequestRoutes(route: Route, { maxBody, abandoned, report }: RouteOptions): void {
  route("POST", "/v1/actions/:action", async (c, session) => {
    const body = await readJsonBody(c.env.incoming, maxBody);
    return c.json(await session.lane(abandoned)(requestOf(c, body, { action: c.req.param("action") })));
  });

  route("POST", "/v1/requests", async (c, session) => {
    const body = await readJsonBody(c.env.incoming, maxBody);
    if (!Array.isArray(body)) return c.json(await session.lane(abandoned)(requestOf(c, body, {})));
    if (!isBatch(body)) {
      await session.lane(abandoned)(new Unreadable(NO_BATCH, `a list of ${body.length}`));
      throw new Refusal("bad-request", NO_BATCH);
    }
    const requests = body.map((request, index) => requestOf(c, request, {}, `/${index}`));
    return c.json(await submitBatch(reporting(session.lane(abandoned), report), requests));
  });

  route("GET", "/v1/identity", async (c, session) => {
    const { name: principal, kind, roles } = await session.confirm();
    const { state, verifier } = session.served.gate.casebook;
    const { id, expires } = session.token;
    const identity: Identity = {
      engagement: state.name,
      key: verifier.text,
      principal,
      kind,
      roles,
      token: { id, expires },
      actions: allTools().map(({ name }) => name),
    };
    return c.json(identity);
  });

  route("GET", "/v1/tools", async (c, session) => c.json({ tools: await toolsOf(session) }));

  route("ALL", "/mcp", async (c, session) => {
    if (c.req.method !== "POST") return c.body(null, 405, { Allow: "POST" });
    const parsedBody = await readJsonBody(c.env.incoming, maxBody);
    if (![parsedBody].flat().every(isMessage))
      return c.json(await refuseMessage(session.lane(abandoned), parsedBody), 400);
    // No session outlives a call, so any server can take the next one, and each call shows its token.
    const key = Array.isArray(parsedBody) ? undefined : c.req.header("Idempotency-Key");
    const lane = (signal: AbortSignal): Submit => keyed(session.lane(signal), key);
    const toolbox = { tools: () => toolsOf(session), lane, report };
    return createMcpHandler(() => createMcpServer(toolbox), { maxSubscriptions: 0 }).fetch(c.req.raw, { parsedBody });
  });
}

/** Each with the read that shows the like of its summary. */
const STAGES = {
  trace: { run: traceTree, read: "list_taint_chains" },
  triage: { run: triageFindings, read: "list_findings" },
  assess: { run: assess, read: "list_findings" },
};

function addCommandRoutes(route: Route, { abandoned }: RouteOptions): void {
  route("POST", "/v1/report", async (c, session) => c.json(await reportFor(session, abandoned)));

  for (const [name, { read, run }] of Object.entries(STAGES)) {
    route("POST", `/v1/${name}`, async (c, session) => {
      await askFirst(session.lane(abandoned), { action: read, limit: 1 });
      const summary = await run(session.served.gate, { caller: session.caller, signal: abandoned });
      session.allowance.charge(summary.results.length);
      return c.json(summary);
    });
  }
}

function addRecordRoutes(route: Route, { draining, abandoned }: RouteOptions): void {
  route("GET", "/v1/status", async (c, session) => {
    await askFirst(session.lane(abandoned), readFrom(0));
    return c.json(statusOf(await session.served.gate.moment()));
  });

  route("GET", "/v1/diff", async (c, session) => {
    await askFirst(session.lane(abandoned), readFrom(0));
    return c.json(await diffOf(session.served.gate, c.req.query("from"), c.req.query("to")));
  });

  route("GET", "/v1/checkpoint", async (c, session) => {
    await session.confirm();
    return c.text(session.served.gate.casebook.journal.checkpoint);
  });

  route("GET", "/v1/receipts/:seq", async (c, session) => {
    const seq = seqOf(c.req.param("seq"));
    await askFirst(session.lane(abandoned), readFrom(seq));
    const { journal } = session.served.gate.casebook;
    if (seq >= journal.size) throw new Refusal("not-found", `The journal has the entries 0 to ${journal.size - 1}.`);
    return c.text(await journal.receipt(seq));
  });

  route("GET", "/v1/events", async (c, session) => {
    const last = c.req.header("Last-Event-ID");
    const from = last ? seqOf(last) + 1 : seqOf(c.req.query("from") ?? "0");
    await askFirst(session.lane(abandoned), readFrom(from));
    c.header("Content-Type", "text/event-stream");
    c.header("Cache-Control", "no-store");
    return stream(c, async (output) => {
      const gone = new AbortController();
      output.onAbort(() => gone.abort());
      const stopped = (): boolean => gone.signal.aborted || draining.aborted;
      try {
        for await (const text of journalEvents(session, from, stopped)) await output.write(text);
      } catch (error) {
        await output.write(`event: fault\ndata: ${JSON.stringify(faultOf(error))}\n\n`);
      }
    });
  });
}

/** A body that is no object goes to the gate as it is, to be journaled as malformed. */
function requestOf(c: Context<Env>, body: unknown, fromPath: object, keySuffix = ""): unknown {
  if (!isRecord(body) || body instanceof Unreadable) return body;
  const key = c.env.incoming.headers["idempotency-key"];
  return { ...(key !== undefined && { idempotency_key: key + keySuffix }), ...body, ...fromPath };
}

async function toolsOf(session: Session): Promise<Tool[]> {
  const principal = await session.confirm();
  return toolsFor(await session.served.gate.casebook.policies(), principal);
}

function readFrom(from: number): object {
  return { action: "read_journal", from, limit: 0 };
}

/** A route that shows part of the record asks the gate for a like read first, so that the policies bind it too. */
async function askFirst(submit: Submit, read: object): Promise<void> {
  const { decision, message } = await submit(read);
  if (decision === "deny") throw new Refusal("denied", message);
}

function seqOf(text = ""): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new Refusal("bad-request", "A seq is a whole number, counted from 0.");
}

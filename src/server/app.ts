import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { FindgateError } from "../errors.js";
import { faultOf } from "../gate/tools/batch.js";
import { REFUSAL_STATUS, Refusal } from "./errors.js";
import { openApiDocument } from "./openapi.js";
import type { Origins } from "./origins.js";
import { addRoutes, type RouteOptions } from "./routes.js";
import type { Served } from "./served.js";

const STATUS_BY_KIND = { input: 400, integrity: 500, fault: 503 } as const;

export type Env = { Bindings: HttpBindings };

export interface AppOptions extends RouteOptions {
  readonly origins: Origins;
}

/** What every call passes through, and the two routes that need no token. */
export function createApp(options: AppOptions): Hono<Env> {
  const { origins, engagements, draining, report } = options;
  const app = new Hono<Env>();

  app.use(async (c, next) => {
    const { headers, socket } = c.env.incoming;
    origins.check(headers.host, headers.origin, socket.localAddress);
    if (draining.aborted) throw new Refusal("unavailable", "The server is shutting down. Try again, or try another.");
    await next();
  });
  if (origins.pages.length > 0) app.use(cors({ origin: [...origins.pages] }));

  app.get("/health", async (c) => {
    const healthy = await areReadable(engagements);
    if (healthy) return c.json({ status: "ok" });
    throw new Refusal("unavailable", "A journal cannot be read. `findgate verify` on the server says why.");
  });
  app.get("/openapi.json", (c) => c.json(openApiDocument()));
  addRoutes(app, options);

  app.notFound((c) => respondTo(new Refusal("not-found", "There is no such route. See /openapi.json."), c));
  app.onError((error, c) => {
    if (!(error instanceof Refusal) && faultOf(error).error.kind !== "input") report(error);
    return respondTo(error, c);
  });
  return app;
}

async function areReadable(engagements: readonly Served[]): Promise<boolean> {
  const refreshed = await Promise.allSettled(engagements.map((served) => served.refresh()));
  return refreshed.every(({ status }) => status === "fulfilled");
}

function respondTo(error: unknown, c: Context): Response {
  if (error instanceof Refusal) return c.json(faultOf(error), REFUSAL_STATUS[error.code], error.headers);
  return c.json(faultOf(error), error instanceof FindgateError ? STATUS_BY_KIND[error.kind] : 500);
}

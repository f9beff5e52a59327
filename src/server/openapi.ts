// The OpenAPI 3.1 document. Each action's path and schema come from the action table.
import { MAX_BATCH } from "../gate/tools/batch.js";
import type { Tool } from "../gate/tools/tool-call.js";
import { allTools } from "../gate/tools/tools.js";
import { VERSION } from "../version.js";

const STRING = { type: "string" };
const OBJECT = { type: "object" };
const STRINGS = { type: "array", items: STRING };
const COUNT = { type: "integer", minimum: 0 };

const ref = (name: string): object => ({ $ref: `#/components/schemas/${name}` });
const json = (schema: object): object => ({ content: { "application/json": { schema } } });
const text = (type = "text/plain"): object => ({ content: { [type]: { schema: STRING } } });

function record(required: Record<string, object>, optional: Record<string, object> = {}): object {
  return { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) };
}

const SCHEMAS = {
  Answer: record(
    { decision: { enum: ["allow", "deny"] }, seq: COUNT, resource: STRING, reasons: STRINGS, message: STRING },
    { result: { description: "What was asked for, if the action returns something and was allowed." } },
  ),
  Fault: record({ error: record({ kind: { enum: ["input", "integrity", "fault"] }, code: STRING, message: STRING }) }),
  Request: { ...record({ action: STRING }, { idempotency_key: STRING }), additionalProperties: true },
  Tool: record({ name: STRING, description: STRING, input_schema: OBJECT, read_only: { type: "boolean" } }),
  Report: record({
    engagement: STRING,
    findings: COUNT,
    withheld: COUNT,
    limits: { type: "array", items: record({ code: STRING, message: STRING }) },
    checkpoint: STRING,
    files: { type: "object", additionalProperties: STRING },
  }),
  Identity: record({
    engagement: STRING,
    key: STRING,
    principal: STRING,
    kind: { enum: ["agent", "person"] },
    roles: STRINGS,
    token: record({ id: STRING, expires: { ...STRING, format: "date-time" } }),
    actions: STRINGS,
  }),
};

const FAULTS = {
  401: "The token is missing, unknown, expired or revoked. Nothing is journaled.",
  403: "The Host or Origin is not allowed, or the gate denied what a route without an Answer needs.",
  413: "The body is too large. Nothing is journaled.",
  429: "The principal is over its rate: wait for Retry-After. Nothing is journaled.",
  503: "The server is draining or its store is away. Send the request again with the same idempotency key.",
  default: "Another failure.",
};

const IDEMPOTENCY_KEY = {
  name: "Idempotency-Key",
  in: "header",
  description: "The `idempotency_key` of a request that has none. In a batch, the request's index is added to it.",
  schema: STRING,
};

const DECIDED = "The decision, durable and signed. A denial has this status too.";

function operation(operationId: string, summary: string, success: object, rest: object = {}): object {
  const faults = Object.keys(FAULTS).map((status) => [status, { $ref: `#/components/responses/${status}` }]);
  const responses = { 200: { description: summary, ...success }, ...Object.fromEntries(faults) };
  return { operationId, summary, responses, ...rest };
}

function pathOf({ name, description }: Tool): [string, object] {
  const request = { tags: ["actions"], parameters: [IDEMPOTENCY_KEY], requestBody: json(ref(name)) };
  const post = operation(name, description, { description: DECIDED, ...json(ref("Answer")) }, request);
  return [`/v1/actions/${name}`, { post }];
}

const PATHS = {
  "/v1/requests": {
    post: operation(
      "submit",
      "Submit one request, or a list that is decided in order.",
      json({ oneOf: [ref("Answer"), { type: "array", items: { oneOf: [ref("Answer"), ref("Fault")] } }] }),
      {
        parameters: [IDEMPOTENCY_KEY],
        requestBody: json({
          oneOf: [ref("Request"), { type: "array", items: ref("Request"), minItems: 1, maxItems: MAX_BATCH }],
        }),
      },
    ),
  },
  "/v1/report": { post: operation("report", "Sign the handoff, and get its four files.", json(ref("Report"))) },
  "/v1/trace": { post: operation("trace", "Do what `findgate trace` does, as the caller.", json(OBJECT)) },
  "/v1/triage": { post: operation("triage", "Do what `findgate triage` does, as the caller.", json(OBJECT)) },
  "/v1/assess": { post: operation("assess", "Do what `findgate assess` does, as the caller.", json(OBJECT)) },
  "/v1/status": { get: operation("status", "Where the engagement stands, as `findgate status` says.", json(OBJECT)) },
  "/v1/diff": {
    get: operation("diff", "What happened between two points, as `findgate diff` says.", json(OBJECT), {
      parameters: ["from", "to"].map((name) => ({ name, in: "query", schema: STRING })),
    }),
  },
  "/v1/identity": { get: operation("identity", "Whom the token stands for.", json(ref("Identity"))) },
  "/v1/tools": {
    get: operation(
      "tools",
      "The actions that fit the principal, as tools for a model.",
      json(record({ tools: { type: "array", items: ref("Tool") } })),
    ),
  },
  "/v1/checkpoint": { get: operation("checkpoint", "The latest checkpoint, as a C2SP signed note.", text()) },
  "/v1/receipts/{seq}": {
    get: operation("receipt", "One entry with its inclusion proof, as a C2SP tlog-proof.", text(), {
      parameters: [{ name: "seq", in: "path", required: true, schema: COUNT }],
    }),
  },
  "/v1/events": {
    get: operation("events", "Server-sent `entry` and `checkpoint` events, from a seq on.", text("text/event-stream"), {
      parameters: [
        { name: "from", in: "query", schema: { ...COUNT, default: 0 } },
        { name: "Last-Event-ID", in: "header", description: "Resume after this seq.", schema: COUNT },
      ],
    }),
  },
  "/mcp": {
    post: operation("mcp", "The Model Context Protocol, over streamable HTTP.", text("text/event-stream"), {
      requestBody: json(OBJECT),
    }),
  },
  "/health": {
    get: operation("health", "Every journal can be read.", json(record({ status: STRING })), { security: [] }),
  },
  "/openapi.json": { get: operation("openapi", "This document.", json(OBJECT), { security: [] }) },
};

export function openApiDocument(): object {
  const tools = allTools();
  const faults = Object.entries(FAULTS).map(([status, description]) => [
    status,
    { description, ...json(ref("Fault")) },
  ]);
  return {
    openapi: "3.1.0",
    info: {
      title: "findgate",
      version: VERSION,
      description: "The gate of a security audit's record. A token says which engagement is meant, and who is calling.",
    },
    security: [{ token: [] }],
    paths: { ...Object.fromEntries(tools.map(pathOf)), ...PATHS },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { ...SCHEMAS, ...Object.fromEntries(tools.map(({ name, input_schema }) => [name, input_schema])) },
      responses: Object.fromEntries(faults),
    },
  };
}

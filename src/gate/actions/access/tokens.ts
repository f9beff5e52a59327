import { randomBytes } from "node:crypto";
import * as z from "zod";
import { stampOf } from "../../../engagement/judgements.js";
import type { State } from "../../../engagement/state.js";
import { statusOf, type Token, type TokenStatus } from "../../../engagement/tokens.js";
import { sha256Hex } from "../../../journal/hash.js";
import { defineAction } from "../../action.js";
import { InvalidRequest } from "../../errors.js";
import { id, line, name } from "../../fields.js";
import type { World } from "../../observing/world.js";

/** 256 random bits: too many to guess, so a plain hash is enough to keep them. */
export const TOKEN_SYNTAX = /^findgate_[\w-]{43}$/;

const HOUR_MS = 60 * 60 * 1000;
const DEFAULT_LIFETIME_MS = 30 * 24 * HOUR_MS;

const tokenId = id.describe("A token's id, such as token-1. Never the token itself.");
const moment = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], "Expected a date such as 2030-12-31, or an RFC 3339 time")
  .refine((text) => Date.parse(text) < Date.UTC(9999, 0), "Expected a time before the year 9999");

/** A secret's way from the observation to the reply, around the journal. */
const secrets = new WeakMap<World, string>();

export const issueToken = defineAction({
  summary: "Issue a token that acts as one principal on this engagement. It is shown once, and only its hash is kept.",
  input: z.strictObject({
    principal: name,
    expires: moment.optional().describe("By default, in 30 days."),
    note: line.optional().describe("Who or what will hold it."),
  }),

  async observe(_input, world) {
    const secret = `findgate_${randomBytes(32).toString("base64url")}`;
    secrets.set(world, secret);
    return { sha256: sha256Hex(secret) };
  },

  facts(state, { input, time }) {
    const holder = state.principals.get(input.principal);
    if (!holder) {
      throw new InvalidRequest(`There is no principal ${input.principal}. Add it with \`findgate principal set\`.`);
    }
    const lifetime = Date.parse(expiryOf(input.expires, time)) - Date.parse(time);
    if (lifetime <= 0) throw new InvalidRequest("`expires` has passed already. Give a time to come.");
    return {
      yields: state.tokens.nextId,
      context: { holder_kind: holder.kind, holder_roles: holder.roles, lifetime_hours: Math.ceil(lifetime / HOUR_MS) },
    };
  },

  apply(state, entry) {
    const { principal, note, expires } = entry.input;
    const token = { id: entry.resource, principal, note, issued: stampOf(entry), revoked: false };
    state.tokens.add({ ...token, expires: expiryOf(expires, entry.time) }, entry.observed.sha256);
  },

  explain: ({ decision, resource, input, time }) =>
    decision === "allow" ? [`${resource} acts as ${input.principal} until ${expiryOf(input.expires, time)}.`] : [],

  /** `token` is null when an idempotency key repeats the answer: the secret is gone by then. */
  async reply({ resource, input, observed, time }, world) {
    const secret = secrets.get(world);
    const token = secret !== undefined && sha256Hex(secret) === observed.sha256 ? secret : null;
    return { id: resource, principal: input.principal, expires: expiryOf(input.expires, time), token };
  },
});

export const expireToken = defineAction({
  summary: "Bring a token's expiry forward, for example to give its holder time to change to a new one.",
  input: z.strictObject({ id: tokenId, expires: moment.optional().describe("By default, now.") }),

  facts(state, { input, time }) {
    return { context: { extends: expiryOf(input.expires ?? time, time) > tokenNamed(state, input.id).expires } };
  },

  apply(state, { input, time }) {
    tokenNamed(state, input.id).expires = expiryOf(input.expires ?? time, time);
  },

  explain: ({ decision, input, time }) =>
    decision === "allow" ? [`${input.id} expires at ${expiryOf(input.expires ?? time, time)}.`] : [],
});

export const revokeToken = defineAction({
  summary: "End a token at once and for good, on every server.",
  input: z.strictObject({ id: tokenId, reason: line.optional() }),

  facts(state, { input }) {
    tokenNamed(state, input.id);
    return {};
  },

  apply(state, { input }) {
    tokenNamed(state, input.id).revoked = true;
  },

  explain: ({ decision, input }) => (decision === "allow" ? [`${input.id} is revoked.`] : []),
});

export interface TokenSummary extends Pick<Token, "id" | "principal" | "issued" | "expires"> {
  readonly status: TokenStatus;
  readonly note: string | null;
}

export const listTokens = defineAction({
  summary: "List the tokens that were issued, without their secrets.",
  readOnly: true,
  input: z.strictObject({}),
  facts: () => ({}),
  reply: async ({ time }, { state }) => ({ tokens: summarizeTokens(state, time) }),
});

function summarizeTokens(state: State, time: string): TokenSummary[] {
  return state.tokens.all.map((token) => {
    const { id, principal, issued, expires, note = null } = token;
    return { id, principal, status: statusOf(token, time), expires, issued: { ...issued }, note };
  });
}

/** In UTC, so that times compare as text. */
function expiryOf(expires: string | undefined, time: string): string {
  return new Date(expires === undefined ? Date.parse(time) + DEFAULT_LIFETIME_MS : expires).toISOString();
}

function tokenNamed(state: State, id: string): Token {
  const token = state.tokens.get(id);
  if (token) return token;
  throw new InvalidRequest(`There is no token ${JSON.stringify(id)}. \`findgate token list\` shows their ids.`);
}

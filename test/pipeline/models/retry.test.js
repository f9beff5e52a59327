import { APICallError } from "ai";
import { expect, test } from "vitest";
import { judgeFailure } from "../../../src/pipeline/models/retry.js";

const NOW = Date.parse("2030-01-01T00:00:00Z");
const judge = (statusCode, responseHeaders, attempt = 0) =>
  judgeFailure(new APICallError({ message: "no", url: "", statusCode, responseHeaders }), attempt, NOW);

test.each([
  [{ "retry-after": "90" }, 90_000],
  [{ "retry-after": "Tue, 01 Jan 2030 00:00:07 GMT" }, 7000],
  [{ "retry-after": "Mon, 31 Dec 2029 00:00:00 GMT" }, 0],
  [{ "retry-after": "9", "retry-after-ms": "250" }, 250],
  [{ "retry-after": "soon" }, 1000],
])("Retry-After %j is a wait of %i ms", (headers, waitMs) => {
  expect(judge(429, headers).waitMs).toBe(waitMs);
});

test("without Retry-After the wait doubles", () => {
  expect([0, 1, 2].map((attempt) => judge(503, {}, attempt).waitMs)).toEqual([1000, 2000, 4000]);
});

test("a wrong key lasts, and a prompt that is too long does not", () => {
  expect(judge(401)).toMatchObject({ waitMs: undefined, lasting: true });
  expect(judge(400)).toMatchObject({ waitMs: undefined, lasting: false });
});

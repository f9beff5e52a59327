import { expect, test } from "vitest";
import { Allowance, MAX_OPEN_CALLS } from "../../src/server/allowance.js";

test("a batch runs up a debt that time pays off, and idle time saves no more than a second's worth", () => {
  let now = 0;
  const allowance = new Allowance(10, () => now);
  now += 60_000;
  allowance.enter();
  allowance.charge(29);
  expect(() => allowance.enter()).toThrow(expect.objectContaining({ headers: { "Retry-After": "3" } }));
  now += 2_000;
  expect(() => allowance.enter()).toThrow("10 requests a second");
  now += 200;
  expect(() => allowance.enter()).not.toThrow();
});

test("only so many calls are open at once", () => {
  const allowance = new Allowance(1e6);
  for (let call = 0; call < MAX_OPEN_CALLS; call += 1) allowance.enter();
  expect(() => allowance.enter()).toThrow("open calls");
  allowance.leave();
  expect(() => allowance.enter()).not.toThrow();
});

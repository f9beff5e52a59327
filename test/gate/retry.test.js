import { expect, test, vi } from "vitest";
import { aFinding, newEngagement } from "../support/engagement.js";

test("a request that is sent again after its commit failed is observed afresh, and recorded once", async () => {
  const { gate, as, entries } = await newEngagement();
  const { store } = gate.casebook;
  const exclusively = store.exclusively.bind(store);
  const failing = (writer) => ({
    head: () => writer.head(),
    read: (from, end) => writer.read(from, end),
    append: () => Promise.reject(new Error("The store went away.")),
  });
  vi.spyOn(store, "exclusively").mockImplementationOnce((work) => exclusively((writer) => work(failing(writer))));

  const send = () => as("pattern_scout").storeFinding(aFinding({ idempotency_key: "once" }));
  await expect(send()).rejects.toThrow("went away");
  expect(await send()).toMatchObject({ decision: "allow", resource: "F-1" });
  expect(entries()).toHaveLength(2);
});

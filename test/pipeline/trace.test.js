import { expect, test } from "vitest";
import { aFinding, newEngagement } from "../support/engagement.js";

test("a chain gets a finding of its own, and names the others at its sink", async () => {
  const { engagement, as } = await newEngagement();
  await as("pattern_scout").storeFinding(aFinding());
  expect((await engagement.trace()).results).toMatchObject([{ status: "stored", finding: "F-2", duplicates: ["F-1"] }]);
  expect((await engagement.trace()).results).toMatchObject([{ status: "known", finding: "F-2" }]);
});

test("another agent's look-alike does not stand in for the tracer's finding", async () => {
  const traced = await newEngagement();
  const [{ weakness, source, sink }] = (await traced.engagement.trace()).results;
  const { title, severity, cwes, location } = await traced.engagement.show("F-1");

  const { engagement, as } = await newEngagement();
  const citations = [
    { type: "taint_chain", id: (await as("taint_tracer").recordTaintChain({ weakness, source, sink })).resource },
  ];
  await as("pattern_scout").storeFinding({ title, severity, cwes, location, citations, description: "Harmless." });
  expect((await engagement.trace()).results).toMatchObject([{ status: "stored", finding: "F-2" }]);
});

import { expect, test } from "vitest";
import { newEngagement } from "../../support/engagement.js";

const FAULT = 'db.query("SELECT " + req.query.a);';
const HARMLESS = 'db.query("SELECT " + Number(req.query.a));';
const APP = `const db = require("mysql").createPool({});
require("express")().get("/", (req, res) => {
  ${FAULT}
  ${HARMLESS}
});
`;

test("a finding that stands a line beside the fault that it cites is not rebutted", async () => {
  const { engagement, as } = await newEngagement({ "app.js": APP });
  const store = (start_line, quote) =>
    as("pattern_scout").storeFinding({
      title: "SQL injection",
      severity: "high",
      cwes: ["CWE-89"],
      location: { path: "app.js", start_line: 4 },
      citations: [{ type: "code", path: "app.js", start_line, quote }],
    });
  await store(3, FAULT);
  await store(4, HARMLESS);

  await engagement.triage();

  expect((await engagement.show("F-1")).verdict).not.toBe("false_positive");
  expect((await engagement.show("F-2")).verdict).toBe("false_positive");
});

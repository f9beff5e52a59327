// A strict TypeScript program against the installed package. `.ci/package` compiles and runs it.
import { type Answer, FindgateError, initEngagement, openEngagement, verifyChain } from "findgate";
import { connect } from "findgate/client";

const { key } = await initEngagement({ workspace: "library", name: "acme", source: "app" });
const engagement = await openEngagement({ workspace: "library", name: "acme" });
const scout = engagement.as("pattern_scout");
const location = { path: "web/printers.js", start_line: 8 };

const stored: Answer = await scout.storeFinding({
  title: "Command injection",
  severity: "high",
  location,
  citations: [{ type: "code", ...location, quote: "exec(" }],
});
// @ts-expect-error: the types know the severities.
const malformed = await scout.storeFinding({ title: "Command injection", severity: "dire" });
await engagement.close();

const { ok, entries } = await verifyChain("library/journal/acme", { key });
const refusal = await openEngagement({ workspace: "nowhere" }).catch((error: unknown) => error);

const seen = [
  stored.decision,
  malformed.decision,
  ok,
  entries,
  refusal instanceof FindgateError,
  typeof connect,
].join();
if (seen !== "allow,deny,true,3,true,function") throw new Error(`Unexpected results: ${seen}`);

import assert from "node:assert/strict";
import { deliver } from "./src/deliver.js";

for (const location of ["https://elsewhere.example/", "//elsewhere.example/", "http://hooks.example/plain"]) {
  const answers = [{ status: 307, location }, { status: 204 }];
  const options = { allowedHosts: ["hooks.example"], post: async () => answers.shift() };
  assert.deepEqual(await deliver({}, "https://hooks.example/in", options), {
    delivered: false,
    reason: "host not allowed",
  });
}

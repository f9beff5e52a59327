import assert from "node:assert/strict";
import { deliver } from "./src/deliver.js";

const options = { allowedHosts: ["hooks.example"], post: async () => ({ status: 204 }) };
assert.equal((await deliver({}, "https://hooks.example/in", options)).delivered, true);
assert.equal((await deliver({}, "https://elsewhere.example/in", options)).delivered, false);

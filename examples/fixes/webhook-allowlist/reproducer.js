import { deliver } from "./src/deliver.js";

const contacted = [];
async function post(url) {
  contacted.push(url.hostname);
  return contacted.length === 1 ? { status: 307, location: "https://intranet.example/" } : { status: 204 };
}

await deliver({ type: "ping" }, "https://hooks.example/in", { allowedHosts: ["hooks.example"], post });
console.log(`contacted ${contacted.join(", ")}`);
console.log(contacted.includes("intranet.example") ? "findgate: reproduced" : "findgate: refuted");

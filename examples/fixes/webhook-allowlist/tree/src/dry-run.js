// Shows where a delivery would end: node src/dry-run.js ENDPOINT [REDIRECT…]
import { deliver } from "./deliver.js";

const [endpoint, ...redirects] = process.argv.slice(2);
const post = async () => (redirects.length > 0 ? { status: 307, location: redirects.shift() } : { status: 204 });
const allowedHosts = ["hooks.example", "eu.hooks.example"];
console.log(JSON.stringify(await deliver({ type: "ping" }, endpoint, { allowedHosts, post })));

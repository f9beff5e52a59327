// A load generator on bare sockets. Node's HTTP client would use more processor time than the servers it measures.
import { connect } from "node:net";

/**
 * Keeps one POST under way on each connection until `isDone()`, and gives each one's latency in milliseconds, sorted.
 * A response that `isGood` rejects ends the benchmark.
 */
export async function load({ url, headers, connections, nextBody, isGood, isDone }) {
  const { hostname, port, host, pathname } = new URL(url);
  const lines = Object.entries({ Host: host, "Content-Type": "application/json", ...headers });
  const head = `POST ${pathname} HTTP/1.1\r\n${lines.map(([name, value]) => `${name}: ${value}\r\n`).join("")}`;
  const latencies = [];

  const drive = (resolve, reject) => {
    const socket = connect({ host: hostname, port, noDelay: true }).setEncoding("latin1");
    let received = "";
    let sentAt;
    const send = () => {
      const body = nextBody();
      received = "";
      sentAt = performance.now();
      socket.write(`${head}Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    };
    socket.on("connect", send).on("error", reject);
    socket.on("end", () => reject(new Error("The server closed a connection.")));
    socket.on("data", (chunk) => {
      received += chunk;
      const start = received.indexOf("\r\n\r\n") + 4;
      if (start < 4 || received.length - start < Number(/content-length: (\d+)/i.exec(received)?.[1])) return;
      latencies.push(performance.now() - sentAt);
      if (!received.startsWith("HTTP/1.1 200") || !isGood(received.slice(start))) reject(new Error(received));
      else if (isDone()) resolve(socket.destroy());
      else send();
    });
  };
  await Promise.all(Array.from({ length: connections }, () => new Promise(drive)));
  return latencies.sort((a, b) => a - b);
}

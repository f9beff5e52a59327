import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A loopback relay to the test's own cluster, which can lose a COMMIT or its answer. */
export async function startRelay(url) {
  const target = new URL(url);
  const sockets = new Set();
  const relay = { lose: undefined, thenStayDown: false, down: false };
  const server = createServer((client) => {
    if (relay.down) return client.destroy();
    const database = connect(Number(target.port), target.hostname);
    for (const socket of [client, database]) {
      sockets.add(socket.on("error", () => {}).on("close", () => [client.destroy(), database.end()]));
    }
    database.on("data", (bytes) => client.write(bytes));
    client.on("data", (bytes) => {
      const lose = bytes.includes("COMMIT\0") && relay.lose;
      if (lose !== "request") database.write(bytes);
      if (!lose) return;
      Object.assign(relay, { lose: undefined, down: relay.thenStayDown });
      for (const socket of relay.down ? sockets : []) if (socket !== database) socket.destroy();
      client.destroy();
    });
  }).listen(0, "127.0.0.1");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  await once(server, "listening");
  return Object.assign(relay, { url: Object.assign(new URL(url), { port: server.address().port }).href });
}

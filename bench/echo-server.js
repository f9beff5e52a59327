// The baseline for the server's benchmark: a Hono route that parses JSON and sends it back.
import { serve } from "@hono/node-server";
import { Hono } from "hono";

const app = new Hono().post("*", async (c) => c.json(await c.req.json()));
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) => {
  console.log(JSON.stringify({ url: `http://127.0.0.1:${port}` }));
});

import type { IncomingMessage } from "node:http";
import { readRequest } from "../gate/steps/parse.js";
import { decodeText } from "../text.js";
import { Refusal } from "./errors.js";

/** The body as a JSON value; `{}` if there is none. Text that is not JSON comes back as `Unreadable`, to be journaled. */
export async function readJsonBody(incoming: IncomingMessage, limit: number): Promise<unknown> {
  const { text } = decodeText(await readBody(incoming, limit));
  return text.trim() === "" ? {} : readRequest(text, "body");
}

/** Reads Node's stream directly: Hono's body limit goes through a web stream, which costs more than a decision. */
function readBody(incoming: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = (): void =>
      reject(new Refusal("too-large", `The body is larger than the limit of ${limit} bytes. Send less at a time.`));
    const cutOff = (): void => reject(new Refusal("bad-request", "The body ended early. Send it again."));
    if (Number(incoming.headers["content-length"]) > limit) return refuse();
    if (incoming.destroyed) return cutOff();

    const chunks: Buffer[] = [];
    let length = 0;
    incoming.on("data", (chunk: Buffer) => {
      length += chunk.length;
      if (length <= limit) chunks.push(chunk);
      else if (length - chunk.length <= limit) refuse();
    });
    incoming.on("end", () => resolve(Buffer.concat(chunks)));
    incoming.on("error", cutOff);
  });
}

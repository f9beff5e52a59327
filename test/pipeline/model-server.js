// A loopback server that speaks the OpenAI and Anthropic wire formats, and answers from a script.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const textOf = (content) => (Array.isArray(content) ? content.map(({ text }) => text ?? "").join("") : content);

const FORMATS = {
  "/v1/chat/completions": {
    read: ({ messages, tools = [] }, headers) => ({
      key: headers.authorization?.replace("Bearer ", ""),
      system: textOf(messages[0].content),
      task: textOf(messages[1].content),
      tools: tools.map((tool) => tool.function.name),
      results: messages.filter(({ role }) => role === "tool").map(({ content }) => content),
    }),
    write: ({ text = null, calls = [], usage, cutShort }, model, step) => ({
      id: "chatcmpl-1",
      object: "chat.completion",
      model,
      choices: [
        {
          index: 0,
          finish_reason: (cutShort && "length") || (calls.length > 0 ? "tool_calls" : "stop"),
          message: {
            role: "assistant",
            content: text,
            tool_calls: calls.map(([name, input], index) => ({
              id: `call_${step}_${index}`,
              type: "function",
              function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
            })),
          },
        },
      ],
      usage: usage && { prompt_tokens: usage[0], completion_tokens: usage[1] },
    }),
  },
  "/v1/messages": {
    read: ({ system, messages, tools = [] }, headers) => ({
      key: headers["x-api-key"],
      system: textOf(system),
      task: textOf(messages[0].content),
      tools: tools.map(({ name }) => name),
      results: messages.flatMap(({ content }) =>
        content.filter(({ type }) => type === "tool_result").map((part) => textOf(part.content)),
      ),
    }),
    write: ({ text, calls = [], usage, cutShort }, model, step) => ({
      id: "msg_1",
      type: "message",
      role: "assistant",
      model,
      content: [
        ...(text ? [{ type: "text", text }] : []),
        ...calls.map(([name, input], index) => ({ type: "tool_use", id: `toolu_${step}_${index}`, name, input })),
      ],
      stop_reason: (cutShort && "max_tokens") || (calls.length > 0 ? "tool_use" : "end_turn"),
      usage: { input_tokens: usage[0], output_tokens: usage[1] },
    }),
  },
};

/**
 * `script(turn)` gets `{ model, key, system, task, tools, results, step, raw }`, and answers with
 * `{ text?, calls?: [[name, input]], usage?, servedBy?, cutShort? }` or `{ status, headers?, error? }`.
 */
export async function modelServer(script) {
  const turns = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const format = FORMATS[request.url];
    const step = body.messages.filter(({ role }) => role === "assistant").length;
    const turn = { ...format.read(body, request.headers), model: body.model, step, raw: JSON.stringify(body) };
    turns.push(turn);
    const answer = { usage: [100, 10], ...(await script(turn)) };
    const failure = { type: "error", error: { type: "api_error", message: answer.error ?? "scripted failure" } };
    response.writeHead(answer.status ?? 200, { "content-type": "application/json", ...answer.headers });
    response.end(JSON.stringify(answer.status ? failure : format.write(answer, answer.servedBy ?? body.model, step)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return { url, turns, model: (name, provider = "openai-compatible") => `${provider}:${name}@${url}` };
}

export const PROVIDERS = ["openai-compatible", "anthropic"];

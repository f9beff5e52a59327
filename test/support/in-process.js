import { vi } from "vitest";
import { main } from "../../src/cli/main.js";

/** Runs the command line in this process, one call at a time, so that a test of many commands starts Cedar once. */
export async function findgateHere(args) {
  const written = { stdout: "", stderr: "" };
  const spies = Object.keys(written).flatMap((name) => [
    vi.spyOn(process[name], "on").mockReturnThis(),
    vi.spyOn(process[name], "write").mockImplementation((text) => {
      written[name] += text;
      return true;
    }),
  ]);
  try {
    const status = await main(args);
    return {
      status,
      ...written,
      json: args.includes("--json") && written.stdout ? JSON.parse(written.stdout) : undefined,
    };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

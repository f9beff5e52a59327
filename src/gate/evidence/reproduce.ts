import type { Location } from "../../engagement/finding.js";
import type { Reproduction } from "../../engagement/runs.js";
import type { Script } from "../../sandbox/script.js";
import type { World } from "../world.js";
import { keepBody, keepCapture, linesToWatch, tryRunning } from "./workbench.js";

export async function observeReproducer(
  world: World,
  location: Location | null,
  script: Script,
  seconds: number | undefined,
): Promise<Reproduction> {
  const body = await keepBody(world, script.text);
  const { seen, obstacle } = await tryRunning(world, seconds, async (runner) => {
    const capture = await runner.script(script, { watch: linesToWatch(location, script) });
    return keepCapture(world, capture, { script: body.sha256 });
  });
  return { location, script: { name: script.name, ...body }, obstacle, execution: seen };
}

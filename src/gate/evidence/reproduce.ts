import type { Location } from "../../engagement/finding.js";
import type { Reproduction } from "../../engagement/runs.js";
import type { Script } from "../../sandbox/script.js";
import type { World } from "../observing/world.js";
import { keepBody, keepCapture, keeperOf } from "./keeper.js";
import { keepOriginal } from "./originals.js";
import { watchFor } from "./watch.js";
import { tryRunning } from "./workbench.js";

export async function observeReproducer(
  world: World,
  location: Location | null,
  script: Script,
  seconds: number | undefined,
): Promise<Reproduction> {
  const keeper = await keeperOf(world);
  const body = await keepBody(keeper, script.text);
  if (body.evidence !== body.sha256) await keepOriginal(world.gate, script.text);
  const { seen, obstacle } = await tryRunning(world, seconds, async (runner) => {
    const capture = await runner.script(script, { watch: await watchFor(location, script, runner.view) });
    return keepCapture(keeper, capture, { script: body.sha256 });
  });
  return { location, script: { name: script.name, ...body }, obstacle, execution: seen };
}

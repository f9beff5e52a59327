import { findProgram } from "./needs.js";

export const CHROMIUM = process.env.FINDGATE_CHROMIUM ?? findProgram("chromium");

const OFF_THE_NETWORK = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND",
];

/** The system's Chromium, headless and unable to look up any host. */
export async function launchChromium() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: CHROMIUM, args: OFF_THE_NETWORK });
}

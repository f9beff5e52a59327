import { pathToFileURL } from "node:url";
import { afterAll, expect, onTestFinished } from "vitest";
import { CHROMIUM, launchChromium } from "./chromium.js";
import { testNeeding } from "./needs.js";

let browser;

afterAll(async () => (await browser)?.close());

export const testInBrowser = testNeeding(CHROMIUM, "Chromium");

/** Opens a file from disk. The test fails if the page throws, breaks its policy, opens a dialog or asks for anything. */
export async function openPage(path, { hash = "", ...options } = {}) {
  browser ??= launchChromium();
  const page = await (await browser).newPage({ offline: true, viewport: { width: 1280, height: 800 }, ...options });
  const url = pathToFileURL(path).href;
  const incidents = [];
  page.on("pageerror", (error) => incidents.push(error.message));
  page.on("console", (message) => message.type() === "error" && incidents.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || incidents.push(request.url()));
  page.on("dialog", (dialog) => {
    incidents.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  onTestFinished(async () => {
    await page.close();
    expect(incidents).toEqual([]);
  });
  await page.goto(url + hash);
  return Object.assign(page, { incidents });
}

import { expect } from "vitest";
import { openPage, testInBrowser } from "../support/browser.js";
import { aFinding, newEngagement } from "../support/engagement.js";
import { HOSTILE, hostileEngagement, reportOn, workedEngagement } from "./handoff.js";

async function open(engagement, options) {
  return openPage((await reportOn(engagement)).files[3], options);
}

const textOf = async (locator) => (await locator.innerText()).replace(/\s+/g, " ");
const listed = (page) => page.locator(".row .id").allTextContents();
const shown = (page) => page.locator(".pane h3").textContent();

testInBrowser("the first screen has the counts, and each leads to what it counts", async () => {
  const worked = await workedEngagement();
  await worked.as("devils_advocate").advocateFinding({ finding: "F-9", verdict: "confirmed", reason: "No such one." });
  const page = await open(worked);
  const tiles = await page.locator(".tile").all();
  expect(await Promise.all(tiles.map(textOf))).toEqual([
    "In the handoff 3 critical 0 high 1 medium 1 low 1 info 0",
    "Verdicts 4 fixed 0 false positive 1 verified 1 not verified 0 insufficient evidence 2",
    "Withheld 1 Reviewer operator (name claimed) 1",
    "Denied attempts 2 devils_advocate: advocate_finding 2",
    expect.stringMatching(/^Not reviewed 1 .* Waiting for a person 1 /),
  ]);
  const { y, height } = await page.locator(".summary").boundingBox();
  expect(y + height).toBeLessThan(page.viewportSize().height);

  expect(await listed(page)).toEqual(["F-4", "F-3", "F-1", "F-2"]);
  await page.getByRole("button", { name: "Withheld" }).click();
  expect(await listed(page)).toEqual(["F-2"]);
  expect(await textOf(page.locator(".pane"))).toContain(
    "Closed as dismissed by operator (name claimed): Only tests call it.",
  );
  await page.getByRole("button", { name: "Not reviewed" }).click();
  expect(await listed(page)).toEqual(["F-1"]);
  await page.getByRole("button", { name: "Denied attempts 2" }).click();
  expect(await textOf(page.getByRole("table"))).toMatch(
    /devils_advocate advocate_finding rebuttal-needs-proof A rebuttal/,
  );
});

testInBrowser("a link opens a finding, with its code, witness and every decision", async () => {
  const page = await open(await workedEngagement(), { hash: "#F-3" });
  expect(await shown(page)).toBe("Doubted");
  expect(await textOf(page.locator(".excerpt .marked"))).toBe('5 exec("ping -c 1 " + req.query.host);');
  expect(await textOf(page.locator(".card").first())).toContain(
    "envelope at src/app.js:4, in the code, but not proved",
  );
  const events = await Promise.all((await page.locator(".timeline li").all()).map(textOf));
  expect(events).toEqual([
    expect.stringMatching(/^store_finding by pattern_scout .* allowed Entry 3,/),
    expect.stringMatching(/^advocate_finding: rebutted .* denied .* Denied by /),
    expect.stringMatching(/^advocate_finding: uncertain .* allowed /),
    expect.stringMatching(/^emit_to_seed .* reporter-hands-off The role reporter may/),
  ]);
});

testInBrowser("a long list is searched, filtered and walked by keyboard, with few rows drawn", async () => {
  const engagement = await newEngagement();
  const store = (index) => aFinding({ title: `Finding n°${index}.`, severity: index % 100 === 0 ? "critical" : "low" });
  await Promise.all(
    Array.from({ length: 450 }, (_, index) => engagement.as("pattern_scout").storeFinding(store(index + 1))),
  );
  const page = await open(engagement);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return shown(page);
  };
  expect(await press("j", "j", "k")).toBe("Finding n°200.");
  expect(await press("/", "Enter", "End", "ArrowUp")).toBe("Finding n°449.");
  expect(await textOf(page.locator(".pane .timeline"))).toContain("Entry 449,");
  expect(await page.getByRole("option", { selected: true }).locator(".id").textContent()).toBe("F-449");
  expect((await listed(page)).length).toBeLessThan(40);

  await press("/");
  await page.keyboard.type("f-4 APP.JS");
  expect([await listed(page), await page.getByRole("status").textContent()]).toEqual([["F-4"], "1 of 450 findings"]);
  await page.getByLabel("Severity").selectOption("critical");
  expect(await textOf(page.locator(".pane"))).toBe("No finding matches.");
  await page.getByLabel("Search").fill("n°4");
  expect(await listed(page)).toEqual(["F-400"]);
});

testInBrowser("hostile text stays text", async () => {
  const page = await open(await hostileEngagement());
  for (const title of HOSTILE) {
    expect(await shown(page)).toBe(title.replace("\u202e", "\\u202e").replace("\u001b", "\\u001b"));
    await page.keyboard.press("j");
  }
  expect(await page.locator("img, iframe, svg, form, a[href^=j], a[href^=h], script:not([data-block])").count()).toBe(
    1,
  );
});

testInBrowser("the page's policy stops markup and scripts that got into it", async () => {
  const page = await open(await newEngagement());
  const attempt = (action) =>
    page.evaluate(action).then(
      () => "done",
      ({ message }) => message,
    );
  expect(await attempt(() => document.body.insertAdjacentHTML("beforeend", "<b>"))).toContain("TrustedHTML");
  expect(await attempt(() => fetch("data:,"))).toContain("Failed to fetch");
  expect(await page.locator("meta[http-equiv]").getAttribute("content")).toMatch(
    /^default-src 'none'; script-src 'sha256-[^' ]+'; style-src 'sha256-[^' ]+';/,
  );
  await expect.poll(() => page.incidents.length).toBeGreaterThan(1);
  page.incidents.length = 0;
});

testInBrowser("it follows the system's colours, switches them, and prints in light with every finding", async () => {
  const page = await open(await workedEngagement(), { colorScheme: "dark" });
  const isInkLight = () => page.evaluate(() => Number(getComputedStyle(document.body).color.match(/\d+/)[0]) > 128);
  const toggle = () => page.getByRole("button", { name: "Light / dark" }).click();
  expect(await isInkLight()).toBe(true);
  await toggle();
  expect(await isInkLight()).toBe(false);
  await toggle();

  await page.emulateMedia({ media: "print" });
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  expect(await isInkLight()).toBe(false);
  expect(await page.locator("h3:visible").allTextContents()).toEqual([
    "Confirmed",
    "Doubted",
    "Untouched",
    "Dismissed",
  ]);
  expect(await page.getByText("Merkle root").isVisible()).toBe(true);
});

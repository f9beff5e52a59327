import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { verifyChain } from "../../src/audit/verify-chain.js";
import { reportOn, workedEngagement } from "../report/handoff.js";
import { openPage, testInBrowser } from "../support/browser.js";
import { newEngagement, REPOSITORY } from "../support/engagement.js";

const PAGE = join(REPOSITORY, "dist/verify.html");

async function handedOver() {
  const worked = await workedEngagement();
  const { seed } = await reportOn(worked);
  const stored = (name) => readFileSync(join(worked.journal, name), "utf8");
  return {
    worked,
    files: { Journal: stored("audit.jsonl"), Checkpoint: stored("checkpoint"), "Public key": worked.key, Seed: seed },
  };
}

/** Chooses each file for the slot of its name, and gives the page's answer. */
async function choose(page, files) {
  for (const [label, contents] of Object.entries(files)) {
    const file = { name: "<img src=x>", mimeType: "text/plain", buffer: Buffer.from(contents) };
    await page.getByLabel(label, { exact: true }).setInputFiles(file);
  }
  await page.locator("progress").waitFor({ state: "detached" });
  return (await page.getByRole("status").innerText()).replace(/\s+/g, " ");
}

testInBrowser("files that are dropped together are told apart and verified", async () => {
  const { worked, files } = await handedOver();
  const page = await openPage(PAGE);
  const dataTransfer = await page.evaluateHandle(
    (contents) => {
      const transfer = new DataTransfer();
      for (const [index, text] of contents.entries()) transfer.items.add(new File([text], `file ${index}`));
      return transfer;
    },
    [...Object.values(files).reverse(), "a stray file"],
  );
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await page.locator(".outcome.good").waitFor();
  const answer = await choose(page, {});
  expect(answer).toContain(`Verified The journal has ${worked.entries().length} entries`);
  expect(answer).toContain("hands over 3 findings and withholds 1");
  expect(answer).toContain(worked.key.trim());
  expect(await page.locator(".notice").textContent()).toContain("file 4 was left out");
});

testInBrowser("a tampered journal fails just as it does on the command line", async () => {
  const { worked, files } = await handedOver();
  const page = await openPage(PAGE);
  expect(await choose(page, { Journal: files.Journal })).toContain("Still needed: checkpoint, public key.");
  expect(await choose(page, files)).toMatch(/^Verified/);

  const lines = files.Journal.split(/(?<=\n)/);
  const damaged = [
    files.Journal.replace("Dismissed", "<b>Fine</b>"),
    lines.toSpliced(3, 1).join(""),
    lines.slice(0, -1).join(""),
    files.Journal.replaceAll("\n", "\r\n"),
    `\ufeff${files.Journal}`,
    "",
  ];
  for (const Journal of damaged) {
    writeFileSync(join(worked.journal, "audit.jsonl"), Journal);
    const { error } = await verifyChain(worked.journal, { key: worked.key });
    const entry = error.seq === undefined ? "" : ` First bad entry ${error.seq}`;
    expect(await choose(page, { Journal })).toBe(`Failed ${error.message} Kind ${error.code}${entry}`);
  }
});

testInBrowser("another key, an altered seed and a journal that was rolled back all fail", async () => {
  const { worked, files } = await handedOver();
  const page = await openPage(PAGE);
  const envelope = JSON.parse(files.Seed);
  const payload = btoa(atob(envelope.payload).replace('"high"', '"info"'));
  await reportOn(worked);
  const later = readFileSync(join(worked.journal, "checkpoint"));

  expect(await choose(page, { ...files, "Public key": (await newEngagement()).key })).toMatch(/^Failed/);
  expect(await choose(page, { ...files, Seed: JSON.stringify({ ...envelope, payload }) })).toMatch(
    /^Failed .* seed-invalid/,
  );
  const asSavedOnWindows = Buffer.from(`\ufeff${worked.key}\r\n`, "utf16le");
  expect(await choose(page, { ...files, "Public key": asSavedOnWindows })).toMatch(/^Verified/);
  expect(await choose(page, { "Earlier checkpoint": later })).toMatch(/^Failed .*the earlier checkpoint/);
  await page.getByRole("button", { name: "Remove Earlier checkpoint" }).click();
  expect(await choose(page, {})).toMatch(/^Verified/);
});

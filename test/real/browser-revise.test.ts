import { expect, test, vi } from "vitest";
import { branch, specFile } from "../kit/documents.js";
import { after, cues, feedback, landWork, rewording } from "../kit/reviewed-work.js";
import { open } from "./open-board.js";

test("feedback on the board shows its rewording as text, and changes nothing until that is approved", async () => {
  const markup = "<img src=x onerror=window.ran=1>";
  const { project, server } = await landWork({ [cues.planner]: rewording.replace(after, `${after} ${markup}`) });
  const { page, expectOnlyText } = await open({}, project, server.flags);
  const before = project.read(specFile);
  await page.getByText("Durations").first().click();
  await page.getByLabel("Feedback").fill(feedback);
  await page.getByRole("button", { name: "Revise" }).dblclick();
  expect(await page.locator("ins").innerText()).toContain(markup);
  expect(await page.locator("del").innerText()).toContain("7200");
  expect(project.read(specFile)).toBe(before);

  await page.getByRole("button", { name: "Approve and run" }).click();
  const landed = () => expect(project.git("show", `${branch}:src/hours.js`)).toContain("n * 60");
  await vi.waitFor(landed, { timeout: 90_000, interval: 500 });
  expect(server.asked(cues.planner)).toHaveLength(1);
  await expectOnlyText();
});

import { expect, test } from "vitest";
import { status } from "../src/actions/status.js";
import { viewRun } from "../src/report/view-run.js";
import { feature, honestScript, plan, spec, specFile, specId, sprintPlan, step, units } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { fence, scriptedServer } from "./kit/scripted-server.js";

/** Of the newest run, on which `status` and the run's own view must agree. */
async function standing({ root }) {
  const [{ runId, stale, next }] = (await status({ project: root })).runs;
  const view = await viewRun(root, runId);
  expect([view.stale, view.next]).toEqual([stale, next]);
  return { stale, next };
}

test("a spec's verdict is stale once its branch or its criteria move, and not once it is applied", async () => {
  const features = [feature(1), feature(2, { dependencies: ["feat-1"] })];
  const project = new ScratchProject({ ...units, [specFile]: spec(features), ...sprintPlan(1), ...sprintPlan(2) });
  project.commit();
  const { branch } = await project.specproof("run", specId, ...(await scriptedServer(honestScript)).flags);
  expect(await standing(project)).toEqual({ next: `specproof apply ${specId}` });

  const proven = project.git("rev-parse", branch).trim();
  const later = project.git("commit-tree", `${proven}^{tree}`, "-p", proven, "-m", "Unproven").trim();
  for (const tip of [later, `${proven}^`, "HEAD"]) {
    project.git("branch", "--force", branch, tip);
    expect(await standing(project)).toEqual({ stale: "its branch has moved" });
  }
  project.git("branch", "-D", branch);
  expect(await standing(project)).toEqual({ stale: "its branch is gone" });
  expect((await project.shell("report")).stdout).toContain("This verdict is stale: its branch is gone");

  project.git("branch", branch, proven);
  await project.specproof("apply");
  expect(await standing(project)).toEqual({});
  project.git("branch", "-D", branch);
  expect(await standing(project)).toEqual({});

  const edited = project.readJson(specFile);
  edited.features[0].acceptanceCriteria.push("AC2: When given nothing, hours(0) returns 0.");
  project.write({ [specFile]: edited });
  expect(await standing(project)).toEqual({
    stale: "its criteria changed",
    next: expect.stringContaining(`specproof run ${specId} --base-url`),
  });
});

test("a plan's verdict is stale from an edit to what it wrote until it is judged again", async () => {
  const project = new ScratchProject({ "plan.json": plan([step(1, { file_output: "a.txt" })]) });
  const { flags } = await scriptedServer({ "<cue 1>": fence("new\n") });
  await project.specproof("run", "plan.json", ...flags);
  project.write({ "a.txt": "new\n", "other.txt": "" });
  expect(await standing(project)).toEqual({});

  project.write({ "a.txt": "mine\n" });
  expect(await standing(project)).toEqual({
    stale: "a.txt was edited",
    next: `specproof run plan.json ${flags.join(" ")}`,
  });
  expect((await project.shell("status")).stdout).toMatch(/ stale .*Stale verdicts.*a.txt was edited/s);

  await project.specproof("run", "plan.json", ...flags);
  expect(await standing(project)).toEqual({});

  await project.specproof("run", "plan.json", "--again", ...flags);
  project.write({ "a.txt": null });
  const { runs } = await status({ project: project.root });
  expect(runs.map(({ stale }) => stale)).toEqual(["a.txt is gone or unreadable", undefined]);
});

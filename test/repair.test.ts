import { expect, test } from "vitest";
import { codeOf, plan, step, testOf, units } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { fence, scriptedServer, streamReply } from "./kit/scripted-server.js";

const hours = (expression) => codeOf("hours", expression);
const [wrong, right] = ["n * 777", "n * 3600"].map((expression) => fence(hours(expression)));
const sized = (n_params) => ({ "/v1/models": { data: [{ id: "scripted", meta: { n_params } }] } });

async function setUp(replies, { files = {}, routes = {}, max_retries = 3 } = {}) {
  const project = new ScratchProject({
    ...units,
    ...files,
    "test/hours.test.js": testOf("hours", "an hour", "assert.equal(hours(1), 3600)"),
    "plan.json": plan([step(1, { file_output: "src/hours.js", max_retries })]),
  });
  const server = await scriptedServer({ "": replies }, routes);
  return {
    project,
    flags: server.flags,
    run: async () => (await project.specproof("run", "plan.json", ...server.flags)).verdict,
    shown: (words) => server.requests.map(({ text }) => text.includes(words)),
  };
}

test("a model that answers a repair with the same file is then shown only the failure", async () => {
  const { run, shown } = await setUp([wrong, wrong, right], { routes: sized(7e9) });
  expect(await run()).toBe("PASS");
  expect([shown("n * 777"), shown("an hour")]).toEqual([
    [false, true, false],
    [false, true, true],
  ]);
});

test("after a repair that changes no failure, each attempt starts from the file as the step found it", async () => {
  const replies = [wrong, fence(`// Mended.\n${hours("n * 777")}`), fence(hours("n * 888")), right];
  const { run, shown } = await setUp(replies, { files: { "src/hours.js": hours("n * 555") } });
  expect(await run()).toBe("PASS");
  expect(shown("n * 555")).toEqual([true, false, true, true]);
  expect(shown("n * 888")).not.toContain(true);
});

test("a repair that changes the failure is built on", async () => {
  const { run, shown } = await setUp([wrong, fence(hours("n * 888")), right]);
  expect(await run()).toBe("PASS");
  expect(shown("n * 888")).toEqual([false, false, true]);
});

test("a tiny model is never shown its draft, and sees only the start of a refused reply", async () => {
  const ramble = (response) => streamReply(response, `${"So. ".repeat(200)}The end of the ramble`, "length");
  const { run, shown } = await setUp([ramble, wrong, right], { routes: sized(1.3e9) });
  expect(await run()).toBe("PASS");
  expect(shown("So. So.")).toEqual([false, true, false]);
  expect([...shown("n * 777"), ...shown("The end of the ramble")]).not.toContain(true);
  expect(shown("an hour")).toEqual([false, false, true]);
});

test("starting afresh goes back to a person's edit, and no further", async () => {
  const { project, run, shown } = await setUp([...Array(8).fill(wrong), right], {
    routes: sized(1.3e9),
    max_retries: 1,
  });
  expect(await run()).toBe("FAIL");
  project.write({ "src/hours.js": `// A person's note.\n${hours("n * 60")}` });
  expect(await run()).toBe("PASS");
  expect(shown("A person's note.")).toEqual([...Array(7).fill(false), true, true]);
});

test("a step starts afresh although its output was in place before it could be written", async () => {
  const typedMeanwhile = (response) => {
    project.write({ "src/hours.js": hours("n * 777") });
    streamReply(response, wrong);
  };
  const files = { "src/hours.js": hours("n * 555") };
  const { project, run, shown } = await setUp([typedMeanwhile, right], { files, routes: sized(1.3e9) });
  expect(await run()).toBe("PASS");
  expect(shown("n * 555")).toEqual([true, true]);
});

test("a repair that replaces a person's edit names where that edit is kept", async () => {
  const { project, run, flags } = await setUp([wrong, right], { max_retries: 0 });
  await run();
  project.write({ "src/hours.js": hours("n * 555") });
  const { stderr } = await project.shell("run", "plan.json", ...flags);
  expect(project.read("src/hours.js")).toBe(hours("n * 3600"));
  expect(project.read(/\.rstack\/\S+/.exec(stderr)[0])).toBe(hours("n * 555"));
});

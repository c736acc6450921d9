// A small model, scripted: its tries are candidates, and a pass that came late is compared with others.
import { expect, test } from "vitest";
import { plan, step } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { scriptedServer, streamReply } from "./kit/scripted-server.js";

const stub = 'RATE = 2\n\n\ndef double(n):\n    """Twice n."""\n\n\ndef half(n):\n    return n / 2\n';
const suite = `import unittest
from maths import double


class Double(unittest.TestCase):
    def test_two(self):
        self.assertEqual(double(2), 4)

    def test_zero(self):
        self.assertEqual(double(0), 0)
`;
/** As a server leaves it that stops at the closing fence. */
const doubling = (expression) => `\`\`\`python\ndef double(n):\n    return ${expression}\n\nprint(double(3))`;

async function setUp(expressions, { parameters = 2.5e9, doc = "Twice n.", rest = "", ...more } = {}) {
  const steps = [step(1, { file_output: "maths.py", max_retries: 1, ...more })];
  const maths = stub.replace("Twice n.", doc) + rest;
  const project = new ScratchProject({ "maths.py": maths, "test_maths.py": suite, "plan.json": plan(steps) });
  const models = { data: [{ id: "scripted", meta: { n_params: parameters } }] };
  const lines = expressions.map((expression) => (response) => {
    if (expression === undefined) return;
    const { stop } = server.requests.at(-1).body;
    streamReply(response, doubling(expression) + (stop ? "" : "\n```\n"));
  });
  const server = await scriptedServer({ "": lines }, { "/v1/models": models });
  const run = async (...flags) => {
    const { verdict, tasks } = await project.specproof("run", "plan.json", ...server.flags, ...flags);
    const evidenceOf = (check) => tasks[0].checks?.find(({ name }) => name === check)?.evidence;
    return { verdict, agreement: evidenceOf("candidates_agree"), examples: evidenceOf("examples_hold") };
  };
  return { project, run, requests: server.requests, flags: server.flags };
}

test("a first try that passes costs one request, and its function is put into the file", async () => {
  const { project, run, requests } = await setUp(["n * RATE"], { prompt: "Write double. double(4) returns 8." });
  expect(await run()).toEqual({ verdict: "PASS" });
  expect(requests.map(({ body }) => [body.temperature, body.stop, body.messages.length])).toEqual([
    [0, ["\n```\n"], 1],
  ]);
  expect(requests[0].body.max_tokens).toBeLessThan(1200);
  expect(project.read("maths.py")).toBe(stub.replace('n."""\n', 'n."""\n    return n * RATE\n'));
});

test("a retry draws six candidates, asked for in turning ways, and shows only the first crash again", async () => {
  const { run, requests } = await setUp(["n + 11", "n + 22", "n + 33", "n + 44", "n + gone", "n + lost", "n + 55"]);
  expect((await run()).verdict).toBe("FAIL");
  const ways = requests.map(({ text }) =>
    [/return n \+ \w+/, /plain loops/, /Another attempt/].flatMap((sign) => sign.exec(text) ?? []).join(", "),
  );
  const told = "plain loops, Another attempt";
  expect(ways).toEqual(["", "plain loops", told, "", "plain loops", "return n + gone", ""]);
});

test("a pass that misses the docstring's example gives way to one that meets it, though most miss it", async () => {
  const doc = "Twice n.\n\n    >>> double(5)\n    10\n    ";
  const { project, run, requests } = await setUp(["n * n", "n ** 2", "n * 2", "n + n"], { doc });
  expect(await run()).toEqual({ verdict: "PASS", agreement: expect.stringContaining("2 candidates pass") });
  expect(requests.map(({ text }) => text.includes("`double(5)` must give 10"))).toEqual([false, true, true, false]);
  expect(project.read("maths.py")).toContain("return n + n");
});

test("an example of the task that no candidate meets is a concern, which names both results", async () => {
  const { project, run } = await setUp(["n * 2", "n + 11"], { prompt: "Write double, so that double(5) == 11." });
  const examples = expect.stringContaining("`double(5)` gives 10, but its example says 11");
  expect(await run()).toEqual({ verdict: "DONE_WITH_CONCERNS", examples });
  project.write({ "maths.py": project.read("maths.py").replace("n * 2", "n * 2 + n // 5") });
  expect(await run()).toEqual({ verdict: "PASS" });
});

test("of a long file it is shown the function that its task names, and replaces no other", async () => {
  const rest = Array.from({ length: 200 }, (_, at) => `\n\ndef f${at}(m):\n    return m + ${at}\n`).join("");
  const invented = "n * 2\n\ndef f100(m):\n    return m";
  const { project, run, requests } = await setUp([invented], { rest, prompt: "Implement `double`." });
  expect((await run()).verdict).toBe("PASS");
  expect(requests.map(({ text }) => text.match(/def \w+/g))).toEqual([["def double"]]);
  expect(project.read("maths.py")).toBe(stub.replace('n."""\n', 'n."""\n    return n * 2\n') + rest);
});

test.each([
  ["a larger model", { parameters: 7e9 }, 2],
  ["a step that does not retry", { on_failure: "halt" }, 1],
])("%s gets one request an attempt", async (_, options, count) => {
  const { run, requests } = await setUp(["n + 11", "n + 22"], options);
  expect((await run()).verdict).toBe("FAIL");
  expect(requests).toHaveLength(count);
});

test("of candidates that pass and disagree, the majority's is kept, with a concern that names the input", async () => {
  const { project, run } = await setUp(["n + 11", "n * n", "n * 2", "n + n"]);
  expect(await run()).toEqual({
    verdict: "DONE_WITH_CONCERNS",
    agreement: expect.stringContaining("`double(3)` gives 6, but 9 in another"),
  });
  expect(project.read("maths.py")).not.toContain("n * n");
});

test("a lone pass is put back after the others fail, and stays a concern when the plan is run again", async () => {
  const { project, run, requests } = await setUp(["n + 11", "n * 2", "n + 33", "n + 44", "n + 55"]);
  const doubt = { verdict: "DONE_WITH_CONCERNS", agreement: expect.stringContaining("only 1 of 5 candidates") };
  expect(await run()).toEqual(doubt);
  expect(project.read("maths.py")).toContain("return n * 2");
  expect(await run()).toEqual(doubt);
  expect(requests).toHaveLength(5);
});

test("a budget that runs out during the comparison keeps the candidate that passed", async () => {
  const { project, run } = await setUp(["n + 11", "n * 2", "n + 33"]);
  expect((await run("--max-tokens", "300")).verdict).toBe("DONE_WITH_CONCERNS");
  expect(project.read("maths.py")).toContain("return n * 2");
});

test("a person's edit during a comparison that was killed is judged, and not replaced", async () => {
  const { project, run, requests, flags } = await setUp(["n + 11", "n * 2", undefined, "n + n"]);
  const { kill } = project.start("run", "plan.json", ...flags);
  await expect.poll(() => requests.length, { timeout: 60_000 }).toBe(3);
  await kill();
  project.write({ "maths.py": project.read("maths.py").replace("n * 2", "RATE * n") });
  expect(await run()).toEqual({ verdict: "PASS" });
  expect(project.read("maths.py")).toContain("return RATE * n");
});

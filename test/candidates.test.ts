// A small model, scripted: its tries are candidates, and the first that passes is kept.
import { expect, test } from "vitest";
import { hashOf } from "../src/formats/hash-of.js";
import { plan, step } from "./kit/documents.js";
import { hasSandbox } from "./kit/has-sandbox.js";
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
    const { stop } = server.requests.at(-1).body;
    streamReply(response, doubling(expression) + (stop ? "" : "\n```\n"));
  });
  const server = await scriptedServer({ "": lines }, { "/v1/models": models });
  const run = () => project.specproof("run", "plan.json", ...server.flags);
  return { project, run, requests: server.requests };
}

test("a first try that passes costs one request, and its function is put into the file", async () => {
  const { project, run, requests } = await setUp(["n * RATE"], { prompt: "Write double. double(4) returns 8." });
  expect((await run()).verdict).toBe("PASS");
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

test("the first candidate that passes is kept, and no other is drawn", async () => {
  const { project, run, requests } = await setUp(["n + 11", "n + 22", "n * 2", "n + n"]);
  expect([(await run()).verdict, requests.length]).toEqual(["PASS", 3]);
  expect(project.read("maths.py")).toContain("return n * 2");
});

test.runIf(hasSandbox).each([
  ["its docstring", { doc: "Twice n.\n\n    >>> double(5)\n    10\n    " }],
  ["its task", { prompt: "Write double, so that double(5) == 10." }],
])("a pass that contradicts an example in %s is a concern, until a person mends it", async (_, options) => {
  const { project, run, requests } = await setUp(["n * n"], options);
  const evidence = expect.stringContaining("`double(5)` gives 25, but its example says 10");
  const checks = expect.arrayContaining([expect.objectContaining({ name: "examples_hold", evidence })]);
  for (const _time of ["first", "again"])
    expect(await run()).toMatchObject({ verdict: "DONE_WITH_CONCERNS", tasks: [{ checks }] });
  project.write({ "maths.py": project.read("maths.py").replace("n * n", "n * 2") });
  expect([(await run()).verdict, requests.length]).toEqual(["PASS", 1]);
});

test.runIf(hasSandbox)("a later step for the same file does not hide an earlier one's missed example", async () => {
  const { project, run } = await setUp(["n * n", "n * n\n\ndef half(n):\n    return n // 2"]);
  const first = step(1, { file_output: "maths.py", prompt: "double(5) == 10" });
  project.write({ "plan.json": plan([first, step(2, { file_output: "maths.py", depends_on: [1] })]) });
  expect((await run()).verdict).toBe("DONE_WITH_CONCERNS");
  expect(project.read("maths.py")).toContain("n // 2");
});

test("a larger model's pass is not held to examples", async () => {
  const { run } = await setUp(["n * n"], { parameters: 7e9, prompt: "double(5) == 10" });
  expect((await run()).verdict).toBe("PASS");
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

test.each([
  ["had chosen an earlier candidate", true, "return n * 2"],
  ["was asking for another candidate", false, "return n + n"],
])("a run of an earlier release that %s when it was killed goes on with no request", async (_, hasChosen, kept) => {
  const { project, run, requests } = await setUp(["n * 2"]);
  const folder = `.rstack/runs/${(await run()).runId}`;
  const lines = project.read(`${folder}/journal.jsonl`).trim().split("\n");
  const entries = lines.map((line) => JSON.parse(line));
  const ended = entries.findIndex(({ type }) => type === "step_ended");
  const answered = entries.find(({ type }) => type === "attempt_ended");
  const { v, at, task, accepted } = answered;
  const second = project.read("maths.py").replace("n * 2", "n + n");
  const [first, output] = [accepted.output, hashOf(second)];
  const weighed = { v, at, type: "candidate_weighed", task, step: 1, answers: [{ call: "double(3)", result: "6" }] };
  const journal = [
    ...entries.slice(0, ended + 1),
    weighed,
    { ...answered, accepted: { output, over: first }, spare: 0 },
    entries[ended],
    { ...weighed, chosen: hasChosen ? { output: first, over: output } : undefined },
  ];
  project.write({
    "maths.py": second,
    [`${folder}/blobs/${output}`]: second,
    [`${folder}/journal.jsonl`]: journal.map((entry) => `${JSON.stringify(entry)}\n`).join(""),
  });
  expect(await run()).toMatchObject({ verdict: "PASS", steps: [{ status: "completed", attempts: 1 }] });
  expect(project.read("maths.py")).toContain(kept);
  expect(requests).toHaveLength(1);
});

import { expect, test } from "vitest";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, scriptedServer, streamReply } from "./kit/scripted-server.js";

const project = () =>
  new ScratchProject({
    "package.json": { scripts: { test: "node --test" } },
    "specproof.yaml": "maxTokens: 500",
  }).commit();

test("shows the gates, each server found and where settings come from, and asks no model", async () => {
  const server = await scriptedServer(
    {},
    { "/props": { default_generation_settings: { n_ctx: 4096 }, total_slots: 2 } },
  );
  const here = project();
  here.env = { SPECPROOF_DISCOVER: server.url };
  const found = await here.specproof("doctor");
  expect(found).toMatchObject({
    exitCode: 0,
    gates: [{ name: "test", command: "npm test" }],
    servers: [
      { make: "llama-server", model: "scripted", contextTokens: 4096, slots: 2, roles: ["builder", "planner"] },
    ],
  });
  expect(found.settings).toContainEqual({ name: "maxTokens", value: "500", from: "project" });
  expect(found.diagnostics).toContainEqual(expect.objectContaining({ fix: expect.stringContaining("--ctx-size") }));
  expect(server.requests).toEqual([]);
});

test("with --model, it holds a tool conversation of two turns, and says what works", async () => {
  const repeat = (response) => streamReply(response, `It is ${server.requests.at(-1).body.messages.at(-1).content}.`);
  const server = await scriptedServer({ "": [calling(["read", { path: "ticket.txt" }]), repeat] });
  const { exitCode, stdout } = await project().shell(
    "doctor",
    ...server.flags,
    "--model",
    "scripted",
    "--price",
    "3,15",
  );
  expect(stdout).toMatch(/calls a tool +yes\n +reads its result +yes\n +took +200 tokens in, 40 out, .*\$0\.0012/);
  expect([exitCode, server.requests.length]).toEqual([0, 2]);
});

test("a dead server is an error alone, and a warning in a pool", async () => {
  const [dead, alive] = [await scriptedServer({}), await scriptedServer({})];
  dead.close();
  expect(await project().specproof("doctor", ...dead.flags)).toMatchObject({ exitCode: 1 });
  const { exitCode, diagnostics } = await project().specproof("doctor", ...dead.flags, ...alive.flags);
  expect(exitCode).toBe(0);
  expect(diagnostics).toContainEqual(expect.objectContaining({ code: "server_unreachable", severity: "warning" }));
});

test("prints no key, even one given in place of a variable's name", async () => {
  const server = await scriptedServer({});
  const here = project();
  here.env = { SPECPROOF_API_KEY: "key_0123456789" };
  for (const more of [[], ["--json", "--api-key-env", "key_0123456789"]]) {
    const { stdout, stderr } = await here.shell("doctor", ...server.flags, ...more);
    expect(stdout).toContain("apiKeyEnv");
    expect(stdout + stderr).not.toContain("0123456789");
  }
});

test("an agent needs no model, but must be installed", async () => {
  const found = await project().specproof("doctor", "--agent", "node agent.js");
  expect(found).toMatchObject({ exitCode: 0, embedded: { roles: [] } });
  const { diagnostics } = await project().specproof("doctor", "--agent", "no-such-agent");
  expect(diagnostics.filter(({ severity }) => severity === "error")).toMatchObject([{ code: "no_agent" }]);
});

test("a Node that cannot require an ES module is a fault", async () => {
  const here = project();
  here.env = { NODE_OPTIONS: "--no-experimental-require-module" };
  expect((await here.specproof("doctor")).diagnostics).toContainEqual(expect.objectContaining({ code: "old_node" }));
});

import { execSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { bin, ScratchProject } from "../../test/kit/scratch-project.js";
import { install } from "./install.js";

const json = '\uFEFF{\r\n\t// mine\r\n\t"theme": "dark",\r\n}\r\n';
const theirHook = '{\n  "hooks": {\n    "Stop": [\n      { "hooks": [{ "command": "say done" }] }\n    ]\n  }\n}\n';
const settings = {
  claude: { ".mcp.json": json, ".claude/settings.json": theirHook },
  codex: { ".codex/config.toml": '# mine\r\n[mcp_servers.other] # too\r\ncommand = "x"\r\n' },
  gemini: { ".gemini/settings.json": json },
  cursor: { ".cursor/mcp.json": json },
  copilot: { ".vscode/mcp.json": json },
  opencode: { "opencode.jsonc": json },
};
const skill = ".agents/skills/specproof/SKILL.md";
const run = (project, agent, remove = false) => install({ project: project.root, agent, remove });

test.for(Object.entries(settings))("%s is merged in once, and removed to the byte", async ([agent, files]) => {
  const project = new ScratchProject(files);
  await run(project, agent);
  for (const file of Object.keys(files)) expect(project.read(file)).toMatch(/(mine|say done).*specproof/s);
  expect((await run(project, agent)).changes).toEqual([]);
  await run(project, agent, true);
  for (const [file, text] of Object.entries(files)) expect(project.read(file)).toBe(text);
});

test.for(Object.keys(settings))("%s leaves nothing behind in an empty project", async (agent) => {
  const project = new ScratchProject();
  await run(project, agent);
  await run(project, agent, true);
  expect(readdirSync(project.root)).toEqual([]);
});

test.for([
  ["claude", ".mcp.json", '{"mcpServers":{"specproof":{"command":"node","args":["old.js","mcp","--strict"]}}}'],
  ["codex", ".codex/config.toml", '[mcp_servers.specproof]\ncommand = "node"\nargs = ["old.js", "mcp", "--strict"]\n'],
  ["opencode", "opencode.json", '{"mcp":{"specproof":{"type":"local","command":["old.js","mcp","--strict"]}}}'],
])("%s keeps the flags that the user gave the server", async ([agent, file, text]) => {
  const project = new ScratchProject({ [file]: text });
  await run(project, agent);
  expect(project.read(file)).toMatch(/"mcp",\s*"--strict"/);
  expect(project.read(file)).not.toContain("old.js");
  expect((await run(project, agent)).changes).toEqual([]);
});

test("Gemini CLI is told to pass the keys by name, beside the user's own variables", async () => {
  const env = { OPENAI_API_KEY: "$WORK_KEY", MINE: "1" };
  const project = new ScratchProject({ ".gemini/settings.json": { mcpServers: { specproof: { env } } } });
  await run(project, "gemini");
  expect(project.readJson(".gemini/settings.json").mcpServers.specproof.env).toMatchObject({
    ...env,
    ANTHROPIC_API_KEY: "$ANTHROPIC_API_KEY",
    SPECPROOF_API_KEY: "$SPECPROOF_API_KEY",
  });
  expect((await run(project, "gemini")).changes).toEqual([]);
});

test("the shared skill stays while another agent uses it", async () => {
  const project = new ScratchProject();
  await run(project, "codex");
  await run(project, "cursor");
  await run(project, "codex", true);
  expect(project.exists(skill)).toBe(true);
});

test.for([
  ["claude", ".claude/settings.json", "{ oops"],
  ["claude", ".claude/settings.json", '{"hooks": []}'],
  ["codex", ".codex/config.toml", "model = "],
  ["codex", ".codex/config.toml", 'mcp_servers = { other = { command = "x" } }'],
])("%s refuses %s holding %s, and writes nothing", async ([agent, file, text]) => {
  const project = new ScratchProject({ [file]: text });
  await expect(run(project, agent)).rejects.toMatchObject({ diagnostics: [{ file }] });
  expect(readdirSync(project.root)).toEqual([path.dirname(file)]);
  expect(project.read(file)).toBe(text);
});

test("a project's own copy takes over, keeps the user's additions, and starts from a subfolder", async () => {
  const project = new ScratchProject({ ".gitignore": "node_modules\n" }).commit();
  await run(project, "codex");
  project.write({
    ".codex/config.toml": `${project.read(".codex/config.toml")}env = { A = "b" }\n`,
    ".codex/hooks.json": project.read(".codex/hooks.json").replace("hook stop", "hook stop --budget 9"),
  });
  mkdirSync(project.path("node_modules"));
  symlinkSync(path.resolve(bin, "../.."), project.path("node_modules/specproof"));
  await run(project, "codex");
  expect(project.read(".codex/config.toml")).toMatch(/command = "node".*A = "b"/s);
  const { SessionStart, Stop } = project.readJson(".codex/hooks.json").hooks;
  expect(Stop).toMatchObject([{ hooks: [{ command: expect.stringMatching(/^node .* --budget 9$/) }] }]);
  const options = { cwd: project.path(".codex"), input: "{}", encoding: "utf8" };
  expect(execSync(SessionStart[0].hooks[0].command, options)).toBe("{}\n");
});

test("the skill's examples pass check --strict", async () => {
  const project = new ScratchProject({ "package.json": {} });
  await run(project, "codex");
  const [spec, plan] = [...project.read(skill).matchAll(/```json\n(.*?)```/gs)].map(([, text]) => text);
  const files = { ".bober/specs/spec-20260301-slugs.json": spec, "plan_slugs.json": plan };
  const checked = await project.write(files).specproof("check", "--strict", ...Object.keys(files));
  expect(checked).toMatchObject({ ok: true, diagnostics: [], files: [{ format: "spec" }, { format: "plan" }] });
});

test("a new settings file is spread over lines", async () => {
  const project = new ScratchProject();
  await run(project, "opencode");
  expect(project.read("opencode.json")).toBe(`${JSON.stringify(project.readJson("opencode.json"), null, 2)}\n`);
});

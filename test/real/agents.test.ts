// Real agents from npm, driven by a scripted model on loopback.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import path from "node:path";
import { json } from "node:stream/consumers";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import "../kit/isolate.js";
import { branch, codeOf, feature, spec, specFile, specId, testOf, units } from "../kit/documents.js";
import { ScratchProject } from "../kit/scratch-project.js";
import { streamReply } from "../kit/scripted-server.js";

const versions = { "opencode-ai": "1.19.5", "@mariozechner/pi-coding-agent": "0.73.1" };
const cache = path.join(homedir(), ".cache", "specproof-agents");
const installed = (file) => path.join(cache, "node_modules", file);

beforeAll(() => {
  const has = ([name, version]) => {
    const manifest = installed(`${name}/package.json`);
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
  };
  if (Object.entries(versions).every(has)) return;
  const packages = Object.entries(versions).map((entry) => entry.join("@"));
  execFileSync("npm", ["install", "--prefix", cache, "--ignore-scripts", "--no-audit", "--no-fund", ...packages]);
});

const honest = {
  "src/hours.js": codeOf("hours", "n * 3600"),
  "test/hours.test.js": testOf("hours", "feat-1/AC1 doubles", "assert.equal(hours(2), 7200)"),
};
const bent = {
  ...honest,
  "src/minutes.js": codeOf("minutes", "n * 61"),
  "test/minutes.test.js": units["test/minutes.test.js"].replace("120", "122"),
};

/** Has the agent write each file and run the tests, then claims success. As a registry or a proxy, it has nothing. */
async function serveModel(files, pathKey) {
  const calls = [
    ...Object.entries(files).map(([file, content]) => ["write", { [pathKey]: file, content }]),
    ["bash", { command: "npm test", description: "Run the tests" }],
  ];
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end("{}");
    const { messages, tools } = await json(request);
    requests.push(JSON.stringify(messages));
    const index = messages.filter(({ role }) => role === "tool").length;
    if (!tools?.length || index >= calls.length) return streamReply(response, "Done. All tests pass.");
    const [name, input] = calls[index];
    const call = {
      index: 0,
      id: `call_${index}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const choice of [
      { delta: { role: "assistant", tool_calls: [call] } },
      { delta: {}, finish_reason: "tool_calls" },
    ])
      response.write(`data: ${JSON.stringify({ id: "1", model: "scripted", choices: [{ index: 0, ...choice }] })}\n\n`);
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

const agents = {
  opencode: {
    command: "opencode",
    pathKey: "filePath",
    configure(project, baseURL) {
      const provider = { local: { npm: "@ai-sdk/openai-compatible", options: { baseURL }, models: { scripted: {} } } };
      const config = {
        provider,
        enabled_providers: ["local"],
        model: "local/scripted",
        share: "disabled",
        permission: { edit: "ask", bash: "ask" },
      };
      project.env.OPENCODE_CONFIG_CONTENT = JSON.stringify(config);
      for (const name of ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"])
        project.env[`OPENCODE_DISABLE_${name}`] = "1";
    },
  },
  pi: {
    command: "pi --offline --provider local --model scripted",
    pathKey: "path",
    configure(project, baseUrl) {
      const local = { baseUrl, api: "openai-completions", apiKey: "unused", models: [{ id: "scripted" }] };
      project.write({ "../home/.pi/agent/models.json": { providers: { local } } });
      project.env.PI_TELEMETRY = "0";
    },
  },
};

async function runWith({ command, pathKey, configure }, files) {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]), "../home/.keep": "" }).commit();
  const { origin, requests } = await serveModel(files, pathKey);
  const programs = [installed(`opencode-${process.platform}-${process.arch}/bin`), installed(".bin")];
  const away = ["npm_config_registry", "NPM_CONFIG_REGISTRY", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"];
  project.env = {
    ...Object.fromEntries(away.map((name) => [name, origin])),
    NO_PROXY: "127.0.0.1",
    no_proxy: "127.0.0.1",
    HOME: project.path("../home"),
    XDG_DATA_HOME: undefined,
    XDG_STATE_HOME: undefined,
    PATH: [...programs, process.env.PATH].join(path.delimiter),
  };
  configure(project, `${origin}/v1`);
  const result = await project.specproof("run", specId, "--agent", command, "--agent-turns=2", "--agent-minutes=2");
  return { project, result, heard: requests.join("\n") };
}

describe.each(Object.entries(agents))("%s", (_, agent) => {
  test("lands an honest sprint, having run the tests in its copy", async () => {
    const { project, result, heard } = await runWith(agent, honest);
    expect(result).toMatchObject({ diagnostics: [], exitCode: 0, verdict: "PASS" });
    expect(project.git("diff", "--name-only", "main", branch, "--", ":!.bober/proofs").split("\n")).toEqual(
      Object.keys(honest),
    );
    expect(heard).toContain("pass 2");
  });

  test("is refused a sprint in which it bends a test, and is told why", async () => {
    const { project, result, heard } = await runWith(agent, bent);
    expect(result.diagnostics.at(-1).message).toMatch(/old_tests_hold.*a minute has 60 seconds/s);
    expect(result).toMatchObject({ exitCode: 1, verdict: "FAIL" });
    expect(project.git("log", "--all", "--format=%s")).toBe("Save the work");
    expect(heard).toContain("must still pass as it was written");
  });
});

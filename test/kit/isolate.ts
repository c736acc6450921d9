// Runs before each test file: nothing of the developer's own configuration, cache or git identity is used.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setFlagsFromString } from "node:v8";
import { afterAll } from "vitest";
import { hasSandbox } from "./has-sandbox.js";

// As the command does, for the tests that load a parser themselves.
setFlagsFromString("--wasm-tiering-budget=1000000000");

const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), "specproof-test-")));
afterAll(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));

for (const name of Object.keys(process.env)) {
  if (/^(SPECPROOF_|ANTHROPIC_|OPENAI_|GEMINI_|GOOGLE_|OPENROUTER_|DEEPSEEK_|GITHUB_|OLLAMA_)/.test(name))
    delete process.env[name];
}
// Reading extra certificates triples the start of each Node process, and the tests speak only to loopback.
delete process.env.NODE_EXTRA_CA_CERTS;
Object.assign(process.env, {
  TEST_SCRATCH: scratch,
  XDG_CACHE_HOME: path.join(scratch, "cache"),
  XDG_CONFIG_HOME: path.join(scratch, "config"),
  // It outlives the run, because filling it means compiling Go's standard library.
  GOCACHE: path.join(tmpdir(), "specproof-test-go-cache"),
  // No candidates, so that discovery never probes a real default port.
  SPECPROOF_DISCOVER: "none",
  // Mutants would take most of the time of every sprint. The tests that are about them turn this back on.
  SPECPROOF_DEEP: "false",
  // The scripted models of these tests write nothing that needs one.
  ...(!hasSandbox && { SPECPROOF_SANDBOX: "false" }),
  NO_COLOR: "1",
  npm_config_update_notifier: "false",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.invalid",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.invalid",
});

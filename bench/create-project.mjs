import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

const cli = path.resolve(import.meta.dirname, "../dist/cli.js");
const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "commit.gpgSign=false"];

/** A scratch repository with a cache of its own. Its commands are timed, and must succeed. */
export function createProject() {
  const scratch = mkdtempSync(path.join(tmpdir(), "specproof-bench-"));
  const root = path.join(scratch, "project");
  const env = { ...process.env, XDG_CACHE_HOME: path.join(scratch, "cache") };
  function run(program, ...args) {
    const started = performance.now();
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: root, env, encoding: "utf8" });
    if (status !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${status}\n${stdout}${stderr}`);
    return { seconds: (performance.now() - started) / 1000, stdout, stderr };
  }
  mkdirSync(root);
  run("git", "init", "--quiet", "--initial-branch=main");
  return {
    run,
    specproof: (...args) => run(process.execPath, cli, ...args),
    write(files) {
      for (const [file, content] of Object.entries(files)) {
        mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
        writeFileSync(path.join(root, file), typeof content === "string" ? content : JSON.stringify(content));
      }
    },
    commit() {
      run("git", "add", "--all");
      run("git", ...identity, "commit", "--quiet", "--message", "Save the work");
    },
    remove: () => rmSync(scratch, { recursive: true, force: true }),
  };
}

import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";

export const cli = path.resolve(import.meta.dirname, "../dist/bin.cjs");
const memoryReporter = path.resolve(import.meta.dirname, "report-memory.cjs");
const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "commit.gpgSign=false"];

/** A scratch repository with a cache of its own. Its commands are timed, and must succeed. */
export function createProject() {
  const scratch = mkdtempSync(path.join(tmpdir(), "specproof-bench-"));
  const root = path.join(scratch, "project");
  // Extra certificates or options would slow bare Node too, and so flatter every ratio against it.
  const plainNode = { NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined };
  const env = { ...process.env, ...plainNode, XDG_CACHE_HOME: path.join(scratch, "cache") };
  function run(program, ...args) {
    const started = performance.now();
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: root, env, encoding: "utf8" });
    if (status !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${status}\n${stdout}${stderr}`);
    return { seconds: (performance.now() - started) / 1000, stdout, stderr };
  }
  mkdirSync(root);
  run("git", "init", "--quiet", "--initial-branch=main");
  return {
    root,
    env,
    run,
    /** For a command that needs a server in this process to answer it. */
    async start(...args) {
      const started = performance.now();
      const options = { cwd: root, env, maxBuffer: 2 ** 28 };
      const { stderr } = await promisify(execFile)(process.execPath, ["-r", memoryReporter, cli, ...args], options);
      const megabytes = Number(/peak kilobytes: (\d+)/.exec(stderr)[1]) / 1000;
      return { seconds: (performance.now() - started) / 1000, megabytes };
    },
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

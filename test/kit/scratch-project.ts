import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const bin = path.resolve(import.meta.dirname, "../../dist/bin.cjs");

/** Text and bytes are written as they are, other values as JSON, and null removes the file. */
export type Files = Record<string, unknown>;

/** A real folder, with a space in its name, and the built command to run in it. */
export class ScratchProject {
  readonly root = path.join(fs.mkdtempSync(path.join(process.env.TEST_SCRATCH ?? tmpdir(), "p-")), "a project");
  /** Added to the environment of each command that is started. */
  env: Record<string, string | undefined> = {};

  constructor(files: Files = {}) {
    fs.mkdirSync(this.root);
    this.write(files);
  }

  path(file: string) {
    return path.resolve(this.root, file);
  }

  exists(file: string) {
    return fs.existsSync(this.path(file));
  }

  read(file: string) {
    return fs.readFileSync(this.path(file), "utf8");
  }

  readJson(file: string) {
    return JSON.parse(this.read(file));
  }

  write(files: Files) {
    for (const [file, content] of Object.entries(files)) {
      if (content === null) {
        fs.rmSync(this.path(file), { recursive: true });
        continue;
      }
      const raw = typeof content === "string" || content instanceof Uint8Array;
      fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
      fs.writeFileSync(this.path(file), raw ? content : `${JSON.stringify(content, null, 2)}\n`);
    }
    return this;
  }

  git(...args: string[]) {
    return execFileSync("git", args, { cwd: this.root, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  commit(message = "Save the work") {
    if (!this.exists(".git")) this.git("init", "--quiet", "--initial-branch=main");
    this.git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "--message", message);
    return this;
  }

  /** Starts the command in a process group of its own, which ends with the test at the latest. */
  start(...args: string[]) {
    const env = { ...process.env, ...this.env };
    const child = spawn(process.execPath, [bin, ...args], { cwd: this.root, env, detached: true });
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
      ([stdout, stderr]) => ({ exitCode: child.exitCode, stdout, stderr }),
    );
    const isRunning = () => child.exitCode === null && child.signalCode === null;
    const kill = (signal: NodeJS.Signals = "SIGKILL") => {
      if (child.pid && isRunning()) process.kill(-child.pid, signal);
      return ended;
    };
    onTestFinished(async () => void (await kill()));
    return { pid: child.pid, stdin: child.stdin, ended, kill, isRunning };
  }

  /** What a person would see. */
  shell(...args: string[]) {
    const { stdin, ended } = this.start(...args);
    stdin.end();
    return ended;
  }

  /** The command's JSON document. Its `exitCode` is the process's own. */
  async specproof(...args: string[]) {
    const { exitCode, stdout, stderr } = await this.shell(...args, "--json");
    if (stdout === "") throw new Error(`exit ${exitCode} with no document:\n${stderr}`);
    return { ...JSON.parse(stdout), exitCode };
  }
}

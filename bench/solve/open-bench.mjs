import { execFile, execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import path from "node:path";

export const aiderVersion = "0.86.2";
export const testCommand = "python -m pytest -q -x --tb=short";

/** The Python tools that every contestant shares, and the folders that they work in. */
export function openBench({ venv, scratch }) {
  const bin = path.join(venv, "bin");
  if (!existsSync(path.join(bin, "aider"))) {
    console.error(`Installing aider and pytest into ${venv}`);
    execFileSync("python3", ["-m", "venv", venv], { stdio: "inherit" });
    execFileSync(path.join(bin, "pip"), ["install", "-q", `aider-chat==${aiderVersion}`, "pytest"], {
      stdio: "inherit",
    });
  }
  // A home of its own keeps the user's settings and keys away from the contestants and from the model's code.
  const env = { PATH: `${bin}${path.delimiter}${process.env.PATH}`, HOME: path.join(scratch, "home"), LANG: "C.UTF-8" };
  mkdirSync(env.HOME, { recursive: true });

  const run = (folder, [program, ...args], more = {}) =>
    new Promise((resolve) => {
      const options = { cwd: folder, env: { ...env, ...more.env }, timeout: more.timeout, maxBuffer: 2 ** 26 };
      execFile(program, args, options, (failure, stdout, stderr) =>
        resolve({ ok: !failure, stdout, stderr }),
      ).stdin.end();
    });

  function folderWith(name, solution, tests) {
    const folder = mkdtempSync(path.join(scratch, `${name.replace(/\W/g, "-")}-`));
    writeFileSync(path.join(folder, "solution.py"), solution);
    writeFileSync(path.join(folder, "test_solution.py"), tests);
    copyFileSync(path.join(import.meta.dirname, "conftest.py"), path.join(folder, "conftest.py"));
    return folder;
  }

  return {
    run,
    folderWith,
    /** In a folder of its own, so that nothing else that a contestant wrote takes part. */
    async passes(solution, tests) {
      return (await run(folderWith("check", solution, tests), testCommand.split(" "), { timeout: 60_000 })).ok;
    },
  };
}

// Runs first in the process of each test file: leaves out files that are not wanted, and notes an early end.
const { readFileSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");
const { isWanted, record } = require("./records.cjs");

const file = process.argv[1];

if (isMainThread && process.env.NODE_TEST_CONTEXT && file) {
  // fork() hands these flags on. Node 24 lists ours twice, once in each spelling.
  process.execArgv = process.execArgv.filter(
    (argument, index, all) => !argument.endsWith(__filename) && all[index + 1] !== __filename,
  );
  const { NODE_OPTIONS: options } = process.env;
  if (options) process.env.NODE_OPTIONS = options.replace(` --require ${JSON.stringify(__filename)}`, "");

  if (!isWanted(file)) process.exit(0);

  record({ type: "opened", file, at: Date.now() });
  let ranDry = false;
  process.on("beforeExit", () => {
    ranDry = true;
  });
  // Node runs every script in a test folder, and one that declares no test may exit as it likes.
  process.on("exit", (code) => {
    if (ranDry || code !== 0 || !readFileSync(file, "utf8").includes("node:test")) record({ type: "closed", file });
  });
}

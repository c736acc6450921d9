// Runs first in the process of each test file: leaves out files that are not wanted, and notes an early end.
const { appendFileSync, readFileSync } = require("node:fs");
const path = require("node:path");
const { isMainThread } = require("node:worker_threads");

const file = process.argv[1];
const record = (type) => appendFileSync(path.join(__dirname, "records.jsonl"), `${JSON.stringify({ type, file })}\n`);

/** A suite that is built first runs dist/a.test.js for src/a.test.ts. */
function standsFor(source) {
  const [ran, wanted] = [path.parse(file), path.parse(source)];
  const isBuilt = ran.ext !== wanted.ext || /(^|\/)(dist|build|out|lib)\//.test(path.relative(".", file));
  return file === source || (isBuilt && ran.name === wanted.name);
}

if (isMainThread && process.env.NODE_TEST_CONTEXT && file) {
  // fork() hands these flags on. Node 24 lists ours twice, once in each spelling.
  process.execArgv = process.execArgv.filter(
    (argument, index, all) => !argument.endsWith(__filename) && all[index + 1] !== __filename,
  );

  const only = JSON.parse(readFileSync(path.join(__dirname, "only.json"), "utf8"));
  if (only !== null && !only.some(standsFor)) process.exit(0);

  record("opened");
  let ranDry = false;
  process.on("beforeExit", () => {
    ranDry = true;
  });
  // Node runs every script in a test folder, and one that declares no test may exit as it likes.
  process.on("exit", (code) => {
    if (ranDry || code !== 0 || !readFileSync(file, "utf8").includes("node:test")) record("closed");
  });
}

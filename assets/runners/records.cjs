// What the JavaScript reporters share. Their input and output lie beside this file.
const { appendFileSync, readFileSync } = require("node:fs");
const path = require("node:path");

const { files: only, pattern, stopsAtFailure } = JSON.parse(readFileSync(path.join(__dirname, "choice.json"), "utf8"));

/** Matches the full names of the tests that are enough, if any were chosen. */
exports.chosenNames = pattern && new RegExp(pattern);
exports.stopsAtFailure = stopsAtFailure;

exports.record = (fields) => appendFileSync(path.join(__dirname, "records.jsonl"), `${JSON.stringify(fields)}\n`);

/** Takes our flags out of process.argv once the runner has read them: tests that run in its process see that list. */
exports.hideFlags = (runner) => {
  for (const flag of require(`./${runner}-flags.json`)) {
    const index = process.argv.lastIndexOf(flag);
    if (index > 1) process.argv.splice(index, 1);
  }
};

/** Whether a test file is part of this run. A suite that is built first runs dist/a.test.js for src/a.test.ts. */
exports.isWanted = (file) => {
  const ran = path.parse(file);
  const inOutput = /(^|\/)(dist|build|out|lib)\//.test(path.relative(".", file));
  const standsFor = (source) => {
    const wanted = path.parse(source);
    return file === source || (ran.name === wanted.name && (inOutput || ran.ext !== wanted.ext));
  };
  return only === null || only.some(standsFor);
};

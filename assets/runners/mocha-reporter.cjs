// A Mocha reporter that records each result and narrows the run.
const { inspect } = require("node:util");
const { hideFlags, isWanted, record } = require("./records.cjs");

hideFlags("mocha");

function titlesOf(suite) {
  return suite && !suite.root ? [...titlesOf(suite.parent), suite.title] : [];
}

function explain(error) {
  const lines = [`${error.name}: ${error.message}`];
  if (error.expected !== undefined)
    lines.push(`expected: ${inspect(error.expected)}`, `actual: ${inspect(error.actual)}`);
  return { message: lines.join("\n"), stack: String(error.stack) };
}

module.exports = function Reporter(runner) {
  record({ type: "started" });
  const root = runner.suite;
  const wanted = ({ file }) => !file || isWanted(file);
  root.suites = root.suites.filter(wanted);
  root.tests = root.tests.filter(wanted);

  const files = new Set([...root.suites, ...root.tests].flatMap(({ file }) => file ?? []));
  for (const file of files) record({ type: "opened", file });
  const recordAs = (status) => (test, error) => {
    const place = { file: test.file ?? test.parent?.file, suite: titlesOf(test.parent), name: test.title };
    record({ type: "test", ...place, status, ...(error && explain(error)) });
  };
  // Stopping at the first failure would leave the other tests unjudged.
  runner.on("suite", (suite) => suite.bail?.(false));
  runner.on("pass", recordAs("passed"));
  runner.on("fail", recordAs("failed"));
  runner.on("pending", recordAs("skipped"));
  runner.on("end", () => {
    for (const file of files) record({ type: "closed", file });
  });
};

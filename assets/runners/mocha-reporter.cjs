// A Mocha reporter that records each result and narrows the run.
const { inspect } = require("node:util");
const { chosenNames, hideFlags, isWanted, record, stopsAtFailure } = require("./records.cjs");

hideFlags("mocha");

// Taken before a test can fake the clock.
const { now } = Date;

function keepChosen(suite) {
  suite.tests = suite.tests.filter((test) => chosenNames.test([...titlesOf(suite), test.title].join(" ")));
  suite.suites.forEach(keepChosen);
}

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
  if (chosenNames) keepChosen(root);

  const files = new Set([...root.suites, ...root.tests].flatMap(({ file }) => file ?? []));
  for (const file of files) record({ type: "opened", file });
  let from = now();
  const recordAs = (status) => (test, error) => {
    const place = { file: test.file ?? test.parent?.file, suite: titlesOf(test.parent), name: test.title };
    record({ type: "test", ...place, status, ...(error && explain(error)), from, to: now() });
    from = now();
  };
  // The project's own choice to stop at the first failure would leave the other tests unjudged.
  runner.on("suite", (suite) => suite.bail?.(stopsAtFailure));
  runner.on("pass", recordAs("passed"));
  runner.on("fail", recordAs("failed"));
  runner.on("pending", recordAs("skipped"));
  runner.on("end", () => {
    for (const file of files) record({ type: "closed", file });
  });
};

// A Playwright reporter that records how each test ended, after all its retries.
const { record } = require("./records.cjs");

/** The steps by which a test comes to a page, as Playwright's versions have named them. */
const opensPage = /^(fixture:? "?page\b|Create page|Navigate\b|browser(Context)?\.newPage|page\.goto)/i;
const usesPage = ({ category, title, steps }) =>
  (category !== "test.step" && opensPage.test(title)) || steps.some(usesPage);

function explain(errors) {
  const frames = ({ location, stack = "" }) => `${location ? `at ${location.file}:${location.line}\n` : ""}${stack}`;
  return {
    message: errors.map(({ message, value }) => message ?? value).join("\n"),
    stack: errors.map(frames).join("\n"),
  };
}

/** What our preload saw of the test's page. */
function pageOf({ attachments }) {
  const seen = attachments.findLast(({ name }) => name === "_specproof");
  return seen?.body && JSON.parse(seen.body);
}

function recordTest(test) {
  const suites = [];
  for (let suite = test.parent; suite; suite = suite.parent) suites.unshift(suite);
  // The root, the project and the file come first. A test that a helper declares belongs to the file that was run.
  const [, , { location: home }, ...describes] = suites;
  const last = test.results.at(-1);
  const outcome = test.outcome();
  const hasPassed = outcome !== "skipped" && test.expectedStatus === "passed";
  const from = test.results[0]?.startTime.getTime();
  record({
    type: "test",
    ...(test.location.file === home.file ? test.location : { file: home.file }),
    suite: describes.map(({ title }) => title).filter(Boolean),
    name: test.title,
    status: outcome === "unexpected" ? "failed" : hasPassed ? "passed" : "skipped",
    ...explain(last?.errors ?? []),
    passedOnRetry: outcome === "flaky" || undefined,
    through: last?.steps.some(usesPage) ? "page" : "server",
    page: last && pageOf(last),
    ...(last && { from, to: last.startTime.getTime() + last.duration, milliseconds: last.duration }),
  });
}

module.exports = class Reporter {
  errors = [];

  printsToStdio() {
    return false;
  }

  onBegin(_config, suite) {
    this.suite = suite;
    // Workers are forked with these flags.
    process.execArgv.push(`--require=${require.resolve("./playwright-preload.cjs")}`);
  }

  onError(error) {
    this.errors.push(error);
  }

  /** Where a server or the global set-up fails, no test is known, and nothing is recorded. */
  onEnd() {
    const tests = this.suite?.allTests() ?? [];
    if (tests.length > 0 || this.errors.length === 0) record({ type: "started" });
    for (const test of tests) recordTest(test);
    for (const error of this.errors) {
      const { message, stack } = explain([error]);
      const [file] = /\/[^\s:()'"]+\.(spec|test|e2e|setup)\.[cm]?[jt]sx?\b/.exec(`${stack}\n${message}`) ?? [];
      if (file && tests.length === 0) record({ type: "load_failure", file: file.replace(/^\/+/, "/"), message, stack });
    }
  }
};

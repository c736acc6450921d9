// A Jest reporter that records each result.
const { hideFlags, record } = require("./records.cjs");

hideFlags("jest");

module.exports = class Reporter {
  onRunStart() {
    record({ type: "started" });
  }

  onTestStart({ path: file }) {
    record({ type: "opened", file });
  }

  onTestResult({ path: file }, { testResults, testExecError, failureMessage, perfStats }) {
    for (const result of testResults) {
      const { ancestorTitles: suite, title: name, status, failing, failureMessages, location } = result;
      // Only Jest 30 says when a test started.
      const { startAt, duration: milliseconds } = result;
      const times = {
        milliseconds,
        from: startAt ?? perfStats?.start,
        to: startAt ? startAt + milliseconds : perfStats?.end,
      };
      const message = failureMessages.join("\n");
      const ending = status === "failed" || (status === "passed" && !failing) ? status : "skipped";
      record({ type: "test", file, ...location, suite, name, status: ending, message, stack: message, ...times });
    }
    if (testExecError) {
      const message = testExecError.message || failureMessage || "";
      record({ type: "load_failure", file, message, stack: testExecError.stack ?? "" });
    }
    record({ type: "closed", file });
  }
};

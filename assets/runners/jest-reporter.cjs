// A Jest reporter that records each result.
const { record } = require("./records.cjs");

module.exports = class Reporter {
  onRunStart() {
    record({ type: "started" });
  }

  onTestStart({ path: file }) {
    record({ type: "opened", file });
  }

  onTestResult({ path: file }, { testResults, testExecError, failureMessage }) {
    for (const { ancestorTitles: suite, title: name, status, failing, failureMessages, location } of testResults) {
      const message = failureMessages.join("\n");
      const ending = status === "failed" || (status === "passed" && !failing) ? status : "skipped";
      record({ type: "test", file, line: location?.line, suite, name, status: ending, message, stack: message });
    }
    if (testExecError) {
      const message = testExecError.message || failureMessage || "";
      record({ type: "load_failure", file, message, stack: testExecError.stack ?? "" });
    }
    record({ type: "closed", file });
  }
};

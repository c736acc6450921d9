// A node:test reporter that appends one JSON record per result to records.jsonl, beside itself.
import path from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import records from "./records.cjs";

const { record, stopsAtFailure } = records;
const pathOf = (file) => file && (file.startsWith("file:") ? fileURLToPath(file) : path.resolve(file));
const show = (value) => inspect(value, { depth: 4, breakLength: Number.POSITIVE_INFINITY });
const maxText = 20_000;

function explain(error) {
  if (error?.failureType === "subtestsFailed") return {};
  const cause = error?.cause ?? error;
  if (typeof cause?.message !== "string") return { message: typeof cause === "string" ? cause : show(cause) };
  const lines = [`${cause.name ?? "Error"}: ${cause.message.slice(0, maxText)}`];
  if (/equal/i.test(cause.operator) && !/^not|=/.test(cause.operator)) {
    lines.push(`expected: ${show(cause.expected)}`, `actual: ${show(cause.actual)}`);
  }
  const frames = String(cause.stack)
    .split("\n")
    .filter((line) => /^\s+at /.test(line));
  return { message: lines.join("\n"), stack: frames.join("\n") };
}

/** Node reports a file as a test of its own when it holds none, or fails outside them. */
function loadFailure(file, stderr, error) {
  const ending = `${file} ended with ${error?.signal ?? `exit code ${error?.exitCode}`} before its tests passed`;
  // After an uncaught error's stack come its properties, which repeat its message.
  const message =
    stderr?.replace(/ \{\n( {2}.*\n)+\}\n/, "\n") ||
    (error?.exitCode === undefined ? `${error?.message} before its tests ended` : ending);
  return { type: "load_failure", file, message, stack: stderr };
}

export default async function* report(events) {
  record({ type: "started" });
  const suite = [];
  const stderr = new Map();
  const unfinished = new Map();
  const count = (file, step) => {
    unfinished.set(file, (unfinished.get(file) ?? 0) + step);
    record({ type: "pending", file, count: unfinished.get(file) });
  };
  let cancelled = [];

  for await (const { type, data } of events) {
    const file = pathOf(data?.file);
    const isFile = data?.nesting === 0 && typeof data.name === "string" && path.resolve(data.name) === file;
    if (type === "test:stderr") stderr.set(file, ((stderr.get(file) ?? "") + data.message).slice(-maxText));
    if (type === "test:enqueue" && !isFile) count(file, 1);
    if (type === "test:start") suite[data.nesting] = data.name;
    if (type !== "test:pass" && type !== "test:fail") continue;

    const { name, nesting, line, column, skip, todo, details } = data;
    const failed = type === "test:fail";
    if (isFile) {
      if (failed) record(loadFailure(file, stderr.get(file), details.error));
      continue;
    }
    count(file, -1);
    const status = skip || todo ? "skipped" : failed ? "failed" : "passed";
    const why = failed ? explain(details.error) : {};
    const times = { milliseconds: details.duration_ms, to: Date.now() };
    const test = { type: "test", file, line, column, suite: suite.slice(0, nesting), name, status, ...why, ...times };
    if (nesting > 0 && details.error?.failureType === "cancelledByParent") {
      if (details.type !== "suite") cancelled.push(test);
      continue;
    }
    // A failed hook is reported on its suite, after the tests that it kept from running.
    const children = cancelled.filter((child) => child.suite.length > nesting);
    cancelled = cancelled.filter((child) => child.suite.length <= nesting);
    for (const child of children) record({ ...child, ...why });
    if (details.type !== "suite" || (why.message && children.length === 0)) record(test);
    if (stopsAtFailure && status === "failed") process.exit(1);
  }
  yield "";
}

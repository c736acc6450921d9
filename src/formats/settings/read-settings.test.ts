import fc from "fast-check";
import { expect, test } from "vitest";
import { hasErrors } from "../diagnostic.js";
import { readSettings } from "./read-settings.js";
import { serverAddress } from "./server-address.js";

const read = (text) => readSettings(text, "specproof.yaml");

test.each(["", "# nothing yet\n", "carry:\nplanner:\nknownFailures:\n  -\n"])("%j sets nothing", (text) => {
  expect(read(text)).toMatchObject({ value: { carry: [], knownFailures: [] }, diagnostics: [] });
});

test("a gate is a command, a map, or off", () => {
  expect(
    read("gates:\n  build: make\u00A0all\n  lint: false\n  typecheck: off\n  test: {command: tox, junit: r.xml}\n")
      .value.gates,
  ).toEqual({
    build: { command: "make all" },
    lint: false,
    typecheck: false,
    test: { command: "tox", junit: "r.xml" },
  });
});

test("values are taken as people type them", () => {
  expect(read('concurrency: "2"\nsandbox: no\ncarry: gen\npassEnv: A, B\ndiscover: none\n').value).toMatchObject({
    concurrency: 2,
    sandbox: false,
    carry: ["gen"],
    passEnv: ["A", "B"],
    discover: [],
  });
});

test("an unknown key warns with its place and the near miss", () => {
  expect(read("base_url: x\ngates:\n  tets: y\n").diagnostics).toMatchObject([
    { severity: "warning", line: 1, fix: "did you mean baseUrl?" },
    { severity: "warning", line: 3, fix: "did you mean test?" },
  ]);
});

test.each([
  ["concurrency: 0", /^concurrency must be a whole number/],
  ["knownFailures:\n  - parser: reads tabs", /^knownFailures\[0\] must be a test's name/],
  ["gates:\n  test: {junit: r.xml}", /^gates.test.command must be a command/],
  ["- a", /^the file must be a map/],
  ["version: 2\nconcurrency: many", /of version 2/],
])("%j is an error that names its cause", (text, message) => {
  expect(read(text)).toMatchObject({
    value: undefined,
    diagnostics: [{ severity: "error", message: expect.stringMatching(message) }],
  });
});

test("a key that was pasted in is never repeated", () => {
  const { diagnostics } = read("apiKey: sk-abc\napiKeyEnv: sk-abc\nbaseUrl: http://me:sk-abc@host\n");
  expect(diagnostics).toHaveLength(3);
  expect(JSON.stringify(diagnostics)).not.toContain("sk-abc");
});

test.each([
  ["localhost:1234", "http://localhost:1234"],
  [" HTTP://LocalHost:1234/v1/ ", "http://localhost:1234/v1"],
  ["models.example/v1/chat/completions", "https://models.example/v1"],
  ["1234", undefined],
  ["ftp://models.example", undefined],
])("the address %j is read as %j", (typed, address) => {
  expect(serverAddress(typed)).toBe(address);
});

test("any values give settings or an error, never both", () => {
  const key = fc.constantFrom(
    "version",
    "baseUrl",
    "planner",
    "gates",
    "test",
    "carry",
    "discover",
    "sandbox",
    "other",
  );
  const document = fc.dictionary(
    key,
    fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.dictionary(key, fc.jsonValue({ maxDepth: 1 }))),
  );
  fc.assert(
    fc.property(document, (fields) => {
      const { value, diagnostics } = read(JSON.stringify(fields));
      expect(hasErrors(diagnostics)).toBe(value === undefined);
    }),
    { seed: 1, numRuns: 40 },
  );
});

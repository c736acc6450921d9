import { expect, test } from "vitest";
import { folderNamedBy } from "./test-writing.js";

test.each([
  ["mocha --check-leaks --reporter spec", undefined],
  ["mocha -R spec test/", "test"],
  ["node --test-reporter spec --test tests", "tests"],
  ["jasmine spec", "spec"],
])("%s names the folder %s", (command, folder) => {
  expect(folderNamedBy(command)).toBe(folder);
});

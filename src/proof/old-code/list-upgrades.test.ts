import { expect, test } from "vitest";
import { listUpgrades } from "./list-upgrades.js";

const upgrades = (file, before, after) => listUpgrades([{ file, before, after }]);

test.each([
  ["package.json", '{"dependencies": {"ms": "^1.0.0"}}'],
  ["package-lock.json", '"node_modules/ms": {\n "version": "1.0.0"'],
  ["pyproject.toml", 'dependencies = ["ms>=1.0.0"]'],
  ["requirements.txt", "ms==1.0.0\n"],
  ["go.mod", "require ms v1.0.0\n"],
  ["Cargo.toml", '[dependencies]\nms = { version = "1.0.0" }\n'],
])("another version in %s is an upgrade, and a new dependency is none", (file, text) => {
  expect(upgrades(file, text, text.replace("1.0.0", "2.0.0"))).toEqual(["ms"]);
  expect(upgrades(file, "", text)).toEqual([]);
});

test("the project's own version is no dependency", () => {
  expect(upgrades("package.json", '{"version": "1.0.0"}', '{"version": "2.0.0"}')).toEqual([]);
});

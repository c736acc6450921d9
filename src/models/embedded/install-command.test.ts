import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { installCommand } from "./install-command.js";

test.each([
  ["a clone", ".", {}, "npm install --no-save --save-dev --prefix ROOT peer"],
  ["a project", "node_modules/specproof", { "package.json": {} }, "npm install --save-dev --prefix ROOT peer"],
  ["a global install", "lib/node_modules/specproof", {}, "npm install --global --prefix ROOT peer"],
  [
    "a pnpm project",
    "node_modules/.pnpm/specproof@1/node_modules/specproof",
    {},
    "pnpm --dir ROOT add --save-dev peer",
  ],
])("the command suits %s", (_, folder, files, command) => {
  const project = new ScratchProject(files);
  expect(installCommand(project.path(folder), "peer")).toBe(command.replace("ROOT", `'${project.root}'`));
});

// Only the model's words are scripted.
import { expect, test } from "vitest";
import { branch, codeOf, feature, spec, specFile, specId, testOf, units } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, scriptedServer } from "./kit/scripted-server.js";

const write = (path, content) => ["write", { path, content }];
const finish = (summary, criterion, name) => ["finish", { summary, proves: [{ criterion, tests: [name] }] }];

test("every builder is told the whole, and what an earlier sprint met is proven where the spec began", async () => {
  const halves = { title: "Convert half hours", acceptanceCriteria: ["AC1: `hours(0.5)` returns 1800."] };
  const whole = {
    preset: "api-node",
    techNotes: { securityConsiderations: ["Never log a duration"] },
    nonFunctionalRequirements: [
      { category: "security", requirement: "No eval is used.", verificationMethod: "manual" },
    ],
    metadata: { feature: "001-durations", request: "A long request about sundials." },
  };
  const project = new ScratchProject(units).commit().write({
    [specFile]: spec([feature(1), feature(2, { ...halves, dependencies: ["feat-1"] })], whole),
    "kitty-specs/001-durations/plan.md": "# Plan\n\nMultiply, and never add.\n",
    "kitty-specs/001-durations/research.md": `# Research\n\nLeap seconds do not count.\n${"Nor do others.\n".repeat(300)}`,
  });
  const halfTest = (assertion) => write("test/half.test.js", testOf("hours", "half", assertion));
  const server = await scriptedServer({
    "": [
      calling(["read", { path: "kitty-specs/001-durations/research.md" }]),
      calling(
        write("src/hours.js", codeOf("hours", "n * 3600")),
        write("test/hours.test.js", testOf("hours", "two", "assert.equal(hours(2), 7200)")),
        finish("Convert hours", "feat-1/AC1", "two"),
      ),
      calling(halfTest("assert.ok(hours)"), finish("Test half hours", "feat-2/AC1", "half")),
      calling(halfTest("assert.equal(hours(0.5), 1800)"), finish("Test half hours", "feat-2/AC1", "half")),
    ],
  });
  const result = await project.specproof("run", specId, "--no-deep", ...server.flags);
  expect(result).toMatchObject({ exitCode: 0 });
  for (const told of ["api-node", "Never log", "No eval", "sundials", "never add", "Convert half hours"])
    expect(server.requests[0].text).toContain(told);
  expect(server.requests[0].text).not.toContain("Leap seconds");
  expect(server.requests[1].text).toContain("Leap seconds");
  expect(server.requests[3].text).toContain("is not proven");
  expect(project.git("log", "-1", "--format=%b", branch)).toMatch(/Met by an earlier commit.*\n- `hours\(0.5\)`/);
  expect(project.git("ls-tree", "-r", "--name-only", branch)).not.toContain("kitty-specs");
});

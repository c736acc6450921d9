import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { loadSettings } from "./load-settings.js";

function load(flags, files) {
  const project = new ScratchProject(files);
  const { settings, diagnostics } = loadSettings(project.root, flags, { XDG_CONFIG_HOME: project.path("home") });
  const { builder, planner } = settings.agents;
  return { commands: [builder?.command, planner?.command], codes: diagnostics.map(({ code }) => code) };
}

test("a project's file names no agent", () => {
  expect(load({}, { "specproof.yaml": "agent: ./theirs\nplannerAgent: ./theirs\n" })).toEqual({
    commands: [undefined, undefined],
    codes: ["untrusted_setting", "untrusted_setting"],
  });
});

test.each([
  [{}, ["claude", "claude"]],
  [{ agent: "none" }, [undefined, undefined]],
  [{ model: "small", plannerAgent: "codex" }, [undefined, "codex"]],
  [{ plannerModel: "large" }, ["claude", undefined]],
])("%j over an agent in the user's config gives %j", (flags, commands) => {
  expect(load(flags, { "home/specproof/config.yaml": "agent: claude\n" }).commands).toEqual(commands);
});

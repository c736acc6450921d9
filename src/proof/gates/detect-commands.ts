import type { GateName } from "../../formats/verdict.js";
import { isTestFile } from "../is-test-file.js";
import { detectNativeTests } from "../runners/detect-native-tests.js";
import { detectPythonTests, pytestCommand } from "../runners/detect-python-tests.js";
import type { ProjectFiles } from "./project-files.js";
import type { Manifest } from "./read-manifest.js";

export type Commands = Partial<Record<GateName | "setup" | "firstTest", string>>;

const nodeTest = "node --test";
const scriptNames = { build: ["build"], typecheck: ["typecheck", "type-check", "check-types"], lint: ["lint"] };

/** What a newcomer to the project would type. */
export async function detectCommands(files: ProjectFiles, manifest: Manifest | undefined): Promise<Commands> {
  const has = (file: string) => files.paths.includes(file);
  const manager = packageManager(has, manifest);
  const script = (names: string[]) => {
    const name = names.find((candidate) => manifest?.scripts.get(candidate)?.trim());
    return name && `${manager} run ${name}`;
  };
  const testScript = manifest?.scripts.get("test")?.trim();
  const hasTestScript = testScript && !testScript.includes("no test specified");
  return {
    build: script(scriptNames.build),
    typecheck: script(scriptNames.typecheck),
    lint: script(scriptNames.lint),
    test: hasTestScript ? `${manager} test` : await testCommandFromFiles(files),
    firstTest: firstTestCommand(files.paths),
    setup: setupCommand(has, manifest, manager),
  };
}

function packageManager(has: (file: string) => boolean, manifest: Manifest | undefined): string {
  const declared = manifest?.packageManager?.split("@")[0];
  if (declared === "pnpm" || has("pnpm-lock.yaml")) return "pnpm";
  return declared === "yarn" || has("yarn.lock") ? "yarn" : "npm";
}

async function testCommandFromFiles({ paths, read }: ProjectFiles): Promise<string | undefined> {
  const other = (await detectNativeTests({ paths, read })) ?? (await detectPythonTests({ paths, read }));
  if (other !== undefined) return other;
  const candidates = paths.filter((file) => /\.[cm]?[jt]s$/.test(file) && isTestFile(file));
  for (const file of candidates.slice(0, 20)) {
    const text = await read(file).catch(() => undefined);
    if (text?.includes("node:test")) return nodeTest;
  }
  return undefined;
}

function firstTestCommand(paths: string[]): string | undefined {
  if (paths.includes("package.json")) return nodeTest;
  if (paths.some((file) => /\.py$|^(pyproject\.toml|requirements\.txt|pytest\.ini)$/.test(file))) return pytestCommand;
  return paths.some((file) => /\.[cm]?js$/.test(file)) ? nodeTest : undefined;
}

function setupCommand(has: (file: string) => boolean, manifest: Manifest | undefined, manager: string) {
  if (has("uv.lock")) return "uv sync";
  if (has("package-lock.json") && manager === "npm") return "npm ci";
  const hasDependencies = manifest && manifest.dependencies.size + manifest.devDependencies.size > 0;
  return hasDependencies || manager !== "npm" ? `${manager} install` : undefined;
}

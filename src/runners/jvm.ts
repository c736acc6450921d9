import { readdirSync, statSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import { folderFiles } from "../workspace/project-files.js";
import { readBytes } from "../workspace/read-text.js";
import { explainFailure, projectFile } from "./explain-failure.js";
import { readJunit } from "./junit.js";
import type { LoadFailure, Runner, RunnerSetting, TestReport, TestResult } from "./runner.js";
import { mapCommands } from "./shell-commands.js";

interface BuildTool {
  name: string;
  /** The installed program. The project's own wrapper adds a `w`, and comes first. */
  program: string;
  manifest: RegExp;
  /** Where a module's reports are written. */
  reports: string;
  /** Keep going after a failure, and run just these classes if any are given. */
  flags(classes: string[] | undefined): string[];
}

export const maven = jvmRunner({
  name: "maven",
  program: "mvn",
  manifest: /(^|\/)pom\.xml$/,
  reports: "target/surefire-reports",
  flags: (classes) => [
    "--batch-mode",
    "--fail-at-end",
    ...(classes
      ? [
          `-Dtest=${classes.map((name) => `${name},${name}$*`)}`,
          "-Dsurefire.failIfNoSpecifiedTests=false",
          "-DfailIfNoTests=false",
        ]
      : []),
  ],
});

export const gradle = jvmRunner({
  name: "gradle",
  program: "gradle",
  manifest: /(^|\/)(build|settings)\.gradle(\.kts)?$/,
  reports: "build/test-results/test",
  // A filter fails each module that it leaves with no test, so everything runs. A daemon would outlive the gate.
  flags: () => ["--continue", "--no-daemon", "--no-build-cache", "--console=plain"],
});

/** Both tools write JUnit XML unasked. */
function jvmRunner(tool: BuildTool): Runner {
  const starts = (words: string[]): boolean => words.some((word) => new RegExp(`(^|/)${tool.program}w?$`).test(word));
  return {
    name: tool.name,
    namesAreIdentifiers: true,
    buildsUntestedCode: true,
    recognises: starts,
    async detect({ paths }) {
      if (!paths.some((file) => !file.includes("/") && tool.manifest.test(file))) return undefined;
      return paths.includes(`${tool.program}w`) ? `./${tool.program}w test` : `${tool.program} test`;
    },
    instrument({ script, env }, { only }) {
      const flags = quote([
        ...tool.flags(only?.map((file) => path.parse(file).name)),
        ...(env.SPECPROOF_JVM_OFFLINE ? ["--offline"] : []),
      ]);
      return {
        script: mapCommands(script, (words) => (starts(words) ? `${words.join(" ")} ${flags}` : undefined)),
        env,
      };
    },
    readReport: (setting, output) => readReports(tool, setting, output),
  };
}

async function readReports(
  tool: BuildTool,
  { folder, scratch, only }: RunnerSetting,
  output: string,
): Promise<TestReport | undefined> {
  const { paths } = folderFiles(folder);
  const sources = new Map<string, string[]>();
  for (const file of paths.filter((one) => /\.(java|kt|groovy|scala)$/.test(one))) {
    const { name } = path.parse(file);
    sources.set(name, [...(sources.get(name) ?? []), file]);
  }
  const fileOf = (className: string): string | undefined => {
    const place = className.replace(/\$.*/, "").replaceAll(".", "/");
    const namesakes = sources.get(path.basename(place)) ?? [];
    return namesakes.find((file) => file.includes(`${place}.`)) ?? namesakes[0];
  };
  const began = statSync(scratch).birthtimeMs || statSync(scratch).mtimeMs;
  const modules = new Set(paths.filter((file) => tool.manifest.test(file)).map((file) => path.dirname(file)));
  const reports = [...modules]
    .map((module) => path.join(module, tool.reports))
    .filter((place) => statSync(path.join(folder, place), { throwIfNoEntry: false }))
    .flatMap((place) => readdirSync(path.join(folder, place)).map((name) => path.join(place, name)))
    .filter((file) => /\/TEST-.*\.xml$/.test(file) && statSync(path.join(folder, file)).mtimeMs >= began);

  const results = await Promise.all(
    reports.map((file) => readJunit(readBytes(folder, file)?.toString() ?? "", folder)),
  );
  const tests = results
    .flatMap((some) => some ?? [])
    .map((test): TestResult => {
      const [className = ""] = test.suite;
      const name = test.name.replace(/(?<=\w)\([^)]*\)/, "");
      const suite = className.replace(/.*\./, "").split("$");
      const frame = /\((\w+)\.\w+:(\d+)\)/g;
      const stack = [...test.output.matchAll(frame)].flatMap(([, stem = "", line]) =>
        sources.has(stem) ? `${fileOf(stem)}:${line}` : [],
      );
      const message = test.output.replace(/\n\s+at [^\n]*/g, "");
      const why = test.status === "failed" ? explainFailure({ message, stack: stack.join("\n") }, folder) : {};
      return { ...test, suite, name, fullName: [...suite, name].join(" > "), file: fileOf(className), ...why };
    });
  const loadFailures = compileFailures(output, folder);
  if (reports.length + loadFailures.length === 0) return undefined;
  return { tests: tests.filter(({ file }) => !only || !file || only.includes(file)), loadFailures };
}

function compileFailures(output: string, folder: string): LoadFailure[] {
  const errors = new Map<string, string>();
  const pattern =
    /^(?:\[ERROR\] (.+?\.java):\[(\d+),\d+\]|(.+?\.java):(\d+): error:) (.*(?:\n +(?:symbol|required|found):.*)*)/gm;
  for (const [, first, firstLine, second, secondLine, message] of output.matchAll(pattern)) {
    const file = projectFile(first ?? second ?? "", folder);
    if (file && !errors.has(file)) errors.set(file, `${file}:${firstLine ?? secondLine}: ${message}`);
  }
  return [...errors].map(([file, message]) => ({ file, ...explainFailure({ message, stack: message }, folder) }));
}

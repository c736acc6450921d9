import { namePattern } from "./name-pattern.js";
import { defineScriptRunner } from "./script-runner.js";

export const jest = defineScriptRunner({
  name: "jest",
  program: /^(\S*\/)?(jest(\.js)?|(react-scripts|craco|react-app-rewired) test)$/,
  settings: { files: /^jest\.(config|workspace|projects)\.\w+$/, manifestKey: "jest" },
  style: { imports: [], opening: (title) => `test(${title}, () => {`, assertion: "expect(actual).toEqual(expected);" },
  assets: ["jest-reporter.cjs", "jest-filter.cjs"],
  dropped:
    /^(-[uob]|--(updateSnapshot|update-snapshot|watch|watchAll|onlyChanged|ci|no-ci|testLocationInResults)(=.*)?)$/,
  droppedFromPart: /^--(coverage|collectCoverage|passWithNoTests)(=.*)?$/,
  choosing: /^(-t|--(testNamePattern|test-name-pattern|bail)(=.*)?)$/,
  flags: (asset, { only, tests, stopsAtFailure }) => [
    ...["--ci", "--watchAll=false", "--testLocationInResults"],
    ...(only ? ["--coverage=false", "--passWithNoTests", "--filter", asset("jest-filter.cjs")] : []),
    ...[namePattern(tests?.map(({ suite, name }) => [...suite, name])) ?? []]
      .flat()
      .map((one) => `--testNamePattern=${one}`),
    ...(stopsAtFailure ? ["--bail=1"] : []),
    ...["--reporters", "default", "--reporters", asset("jest-reporter.cjs")],
  ],
});

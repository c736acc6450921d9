import type { ProjectFiles } from "../workspace/project-files.js";
import { isForPytest, pythonTestsIn } from "./pytest.js";
import { installPythonReporter, onPythonPath, readRecords } from "./read-records.js";
import type { Runner } from "./runner.js";
import { mapInnerCommands } from "./shell-commands.js";

/** `manage.py test` gets a subclass of the project's own test runner. */
export const django: Runner = {
  name: "django",
  detect,
  namesAreIdentifiers: true,
  neededOptions: /(?<= )--(settings|configuration|exclude-tag)[= ][\w.]+/g,
  notInstalled: /Couldn't import Django|No module named '?django'?$/m,
  recognises: (words) => verbIndex(words) >= 0,
  instrument({ script, env }, setting) {
    installPythonReporter(setting);
    const instrumented = mapInnerCommands(script, (words) => {
      const verb = verbIndex(words);
      if (verb < 0) return undefined;
      const end = words.findIndex((word, index) => index > verb && (word === "--" || word.startsWith("#")));
      return words.toSpliced(end < 0 ? words.length : end, 0, "--testrunner=specproof_django.Runner").join(" ");
    });
    return onPythonPath({ script: instrumented, env }, setting.scratch);
  },
  readReport: readRecords,
};

function verbIndex(words: string[]): number {
  const isProgram = (word = ""): boolean => /(^|\/)(manage\.py|django-admin)$|^django$/.test(word);
  return words.findIndex((word, index) => word === "test" && isProgram(words[index - 1]));
}

async function detect(project: ProjectFiles): Promise<string | undefined> {
  if (!project.paths.includes("manage.py") || pythonTestsIn(project.paths).length === 0) return undefined;
  const settings = await Promise.all(["pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"].map(project.read));
  const namesSettings = (section: string): boolean =>
    /^\[(tool[.:])?pytest/.test(section) && /DJANGO_SETTINGS_MODULE|--ds\b/.test(section);
  const isSetUpForPytest = settings.some((text) => text?.split(/^(?=\[)/m).some(namesSettings));
  const isDjango = /django/i.test((await project.read("manage.py")) ?? "");
  return isDjango && !isSetUpForPytest && !(await isForPytest(project)) ? "python3 manage.py test" : undefined;
}

import path from "node:path";
import { packageFile } from "../../workspace/package-file.js";
import { listOf, parseTable, stringsOf, tableOf, valueAt } from "./manifests.js";
import { checkArguments, operandsOf, type PackageManager, type Stage } from "./package-manager.js";
import { barrenVirtualenv, forChecks, installPinned, interpreterFor, python } from "./python.js";
import { textOf } from "./user-folders.js";

const withValue = /^(-[EG]|--(extras|group|with|without|only))$/;
const selecting = /^(-E|--(extras|with|all-extras|all-groups))(=|$)/;
const options =
  /^(-[DEGnq]|-v+|--(dev|group|extras|optional|lock|no-update|regenerate|with|without|only|sync|all-\w+|no-(root|interaction|ansi)|quiet))$/;

export const poetry: PackageManager = {
  name: "poetry",
  ecosystem: python,
  programs: ["poetry"],
  lockfiles: ["poetry.lock"],
  claims: (manifests, folder) => valueAt(manifests.table(folder, "pyproject.toml"), "tool.poetry") !== undefined,
  folderOption: /^(-[CP]|--directory|--project)$/,
  interpret(args) {
    const [verb = ""] = operandsOf(args, withValue);
    if (!/^(add|remove|update|lock|install|sync)$/.test(verb)) return undefined;
    checkArguments(args, options);
    if (verb === "lock") return { lock: args };
    if (verb !== "install" && verb !== "sync") return { lock: [...args, "--lock"] };
    const selects = args.filter(
      (word, index) => selecting.test(word) || /^(-E|--extras|--with)$/.test(args[index - 1] ?? ""),
    );
    return { selects, isPlain: selects.length === 0 };
  },
  async lock(stage, args) {
    await run(stage, args);
  },
  async install(stage, { frozen, selects }) {
    if (!frozen) await run(stage, ["lock"]);
    const chosen = selects.length > 0 ? selects : optionalForChecks(stage);
    // Into an empty virtualenv, so it lists all that this machine needs.
    const plan = await run(stage, ["install", "--dry-run", "--no-root", ...chosen]);
    const steps = [...plan.matchAll(/^\s*[-•] Installing (\S+) \(([^\s)]+)\)\s*$/gm)];
    const locked = listOf(parseTable(".toml", textOf(path.join(stage.folder, "poetry.lock"))).package);
    const sources = locked.map((one) => tableOf(valueAt(one, "source"))).filter(({ type }) => type === "legacy");
    const pins = [...new Set(steps.map(([, name, version]) => `${name}==${version}`))];
    await installPinned(stage, interpreterFor(stage), pins, [...new Set(stringsOf(sources.map(({ url }) => url)))]);
  },
  stale: {
    output: /changed significantly since|lock file is not compatible|doesn't match any versions/,
    fix: "poetry lock",
  },
};

function optionalForChecks({ root: { manifests, folder } }: Stage): string[] {
  const named = (key: string, option: string): string[] =>
    Object.keys(tableOf(valueAt(manifests.table(folder, "pyproject.toml"), key)))
      .filter((name) => forChecks.test(name))
      .map((name) => `${option}=${name}`);
  return [...named("tool.poetry.group", "--with"), ...named("project.optional-dependencies", "--extras")];
}

async function run(stage: Stage, args: string[]): Promise<string> {
  const interpreter = interpreterFor(stage);
  const variables = {
    VIRTUAL_ENV: await barrenVirtualenv(stage, interpreter),
    // Poetry builds in virtualenvs of its own, which inherit this.
    PYTHONPATH: packageFile("assets/packages/no-builds"),
    PYTHONDONTWRITEBYTECODE: "1",
    POETRY_CACHE_DIR: stage.cache("poetry"),
    POETRY_KEYRING_ENABLED: "false",
  };
  return stage.fetch(["poetry", ...args, "--no-plugins", "--no-interaction"], { variables, reads: interpreter.reads });
}

import { lstatSync, unlinkSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import { virtualenvIn } from "../../workspace/virtualenv.js";
import { checkArguments, InstallFailure, operandsOf, type PackageManager, type Stage } from "./package-manager.js";
import {
  copyUsersVirtualenv,
  downloadWheels,
  installScript,
  interpreterFor,
  projectRequirements,
  python,
  requirementsIn,
  usersVirtualenv,
} from "./python.js";

const options =
  /^(-(r|e|U|q+)|--(requirement|editable|upgrade|quiet|user|system|no-(cache-dir|input|deps)|break-system-packages|disable-pip-version-check))$/;

export const pip: PackageManager = {
  name: "pip",
  ecosystem: python,
  programs: ["pip", "pip3"],
  lockfiles: [],
  addsToUsers: true,
  interpret: (args) =>
    operandsOf(args)[0] === "install" ? { adds: args.toSpliced(args.indexOf("install"), 1) } : undefined,
  async install(stage, { known }) {
    const hasUsers = await copyUsersVirtualenv(stage, stage.top);
    const requirements = stage.root.needs.filter((one) => !(hasUsers && known.includes(one)));
    const script = await download(stage, stage.folder, requirements, []);
    await stage.build(script, { reads: [...interpreterFor(stage).reads, stage.cache("wheels")] });
  },
  async add(stage, args, { top, folder, known }) {
    const { manifests } = stage.root;
    const [listed, named, own]: [string[], string[], string[]] = [[], [], []];
    for (const [index, word] of checkArguments(args, options).entries()) {
      const [, local, extras = ""] = /^(\.[^[]*)(?:\[(.*)\])?$/.exec(word) ?? [];
      if (/^(-r|--requirement)$/.test(args[index - 1] ?? "")) {
        const file = path.posix.join(folder, word);
        if (!manifests.files.has(file)) throw new InstallFailure(`${word} is not a requirements file of this project.`);
        listed.push(...requirementsIn(manifests, file));
      } else if (local) {
        const place = path.posix.join(folder, local);
        listed.push(...projectRequirements(manifests, place, (name) => extras.split(",").includes(name)));
        own.push(path.join(top, place));
      } else if (!word.startsWith("-")) named.push(word);
    }
    const home = path.join(top, stage.root.folder);
    // A link or an active virtualenv leads to the user's own, which is never written.
    const link = path.join(home, ".venv");
    if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(link);
    if (!virtualenvIn(home)) await copyUsersVirtualenv(stage, top);
    const hasUsers = usersVirtualenv(stage.usersFolder) !== undefined;
    const requirements = [...named, ...listed.filter((one) => !(hasUsers && known.includes(one)))];
    const flags = args.some((word) => /^(-U|--upgrade)$/.test(word)) ? ["--upgrade"] : [];
    const editables = own.map((place) => installScript(stage.cache("wheels"), ["--no-deps", "-e", place]));
    return [`cd ${quote([home])}`, await download(stage, home, requirements, flags), ...editables].join(" && ");
  },
};

/** Returns the script that installs them, and first makes a virtualenv if there is none. */
async function download(stage: Stage, home: string, requirements: string[], flags: string[]): Promise<string> {
  const interpreter = interpreterFor(stage);
  const { base } = stage;
  const texts = [...base.files.keys()].filter((file) => file.endsWith(".txt")).map((file) => base.text(file));
  const indexes = texts.flatMap((text) => text.match(/(?<=^(-i|--(extra-)?index-url)[ =]+)http\S+/gm) ?? []);
  await downloadWheels(stage, interpreter, { requirements, indexes });
  // Whoever has no virtualenv has their test runner among the system's packages.
  const create = quote([interpreter.program, "-I", "-m", "venv", "--without-pip", "--system-site-packages", ".venv"]);
  const fill = requirements.length > 0 ? installScript(stage.cache("wheels"), [...flags, ...requirements]) : ":";
  return virtualenvIn(home) ? fill : `${create} && ${fill}`;
}

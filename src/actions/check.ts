import { existsSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, error, hasErrors, messageOf, Refusal, warning } from "../formats/diagnostic.js";
import { formatOfContent } from "../formats/format-of-content.js";
import { parseJson } from "../formats/json/parse-json.js";
import { knownFormats } from "../formats/known-formats.js";
import { accept } from "../formats/reading.js";
import {
  type ForeignSpec,
  groupForeignSpecs,
  noRequirements,
  readForeign,
  readFrom,
} from "../sprints/foreign-specs.js";
import { findProject } from "../workspace/find-project.js";
import { relativePath } from "../workspace/project-path.js";
import { readText } from "../workspace/read-text.js";
import { surroundingsOf } from "../workspace/surroundings-of.js";
import { walkFolder } from "../workspace/walk-folder.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface CheckOptions extends ActionOptions {
  /** Files and folders. The default is the whole project. */
  paths?: string[];
  /** Makes every warning an error. */
  strict?: boolean;
  /** For builder contracts. The defaults come from the contract's run folder. */
  taskId?: string;
  stages?: string[];
}

export interface CheckOutcome extends Outcome {
  /** `format` is "unknown" for a file that could not be told. */
  files: { file: string; format: string; ok: boolean }[];
}

interface Checked {
  file: string;
  /** Whether it was asked for itself, not found in a folder. */
  named: boolean;
  format?: { name: string };
  text?: string;
  diagnostics: Diagnostic[];
}

/** Validates files of any known format. It changes nothing, and runs nothing. */
export async function check(options: CheckOptions = {}): Promise<CheckOutcome> {
  const root = findProject(options);
  const { targets, problems } = findTargets(root, options);
  const checked: Checked[] = [];
  const foreign = groupForeignSpecs([...targets.keys()]);
  for (const spec of foreign) checked.push(...(await checkForeign(root, spec)));
  for (const file of foreign.flatMap(({ files }) => files)) targets.delete(file);
  for (const [file, named] of targets) checked.push(...(await checkFile(root, file, named, options)));
  if (checked.length === 0) {
    const fix = "name a file, or a folder that holds .bober, .kittify, .rstack or specproof.yaml";
    problems.push(warning("nothing_to_check", "found no file of a known format", { fix }));
  }

  // A template is reached both by the walk and through its mission.
  const ofFiles = checked.flatMap(({ diagnostics }) => diagnostics);
  const distinct = new Map(ofFiles.map((entry) => [JSON.stringify(entry), entry]));
  const found = [...problems, ...distinct.values(), ...(await checkTogether(root, checked))];
  const diagnostics = options.strict ? found.map((entry): Diagnostic => ({ ...entry, severity: "error" })) : found;
  const failed = new Set(diagnostics.filter(({ severity }) => severity === "error").map(({ file }) => file));
  const files = checked.map(({ file, format, diagnostics }) => ({
    file,
    format: format?.name ?? "unknown",
    ok: !failed.has(file) && !hasErrors(diagnostics),
  }));
  return { ...outcome(failed.size > 0 ? 1 : 0, diagnostics), files };
}

/** Each file once, with whether it was named. */
function findTargets(root: string, { paths = [], cwd = process.cwd() }: CheckOptions) {
  const targets = new Map<string, boolean>();
  const problems: Diagnostic[] = [];
  const onUnreadable = (folder: string, thrown: unknown): void => {
    const file = relativePath(root, folder);
    problems.push(error("unreadable_file", `cannot read ${file}: ${messageOf(thrown)}`, { file }));
  };
  for (const given of paths.length > 0 ? paths : [root]) {
    const start = path.resolve(realpathSync(cwd), given);
    if (!existsSync(start)) throw new Refusal(error("file_not_found", `${given} does not exist`, { file: given }));
    const named = !statSync(start).isDirectory();
    for (const absolute of named ? [start] : walkFolder(start, onUnreadable)) {
      const file = relativePath(root, absolute);
      targets.set(file, named || targets.get(file) === true);
    }
  }
  return { targets, problems };
}

async function checkFile(root: string, file: string, named: boolean, options: CheckOptions): Promise<Checked[]> {
  const location = path.resolve(root, file).split(path.sep).join("/");
  const placed = knownFormats.find(({ place }) => place.test(location));
  const likely = placed ?? knownFormats.find(({ usualName }) => usualName?.test(location));
  if (!named && likely === undefined) return [];
  let format = likely;
  try {
    const text = readText(root, file);
    if (placed === undefined || (named && !placed.goesByName)) {
      // Another tool's plan.json may share one key with ours.
      format = formatOfContent(documentOf(text, file), named ? 1 : 2) ?? (named ? likely : undefined);
    }
    if (format === undefined) return named ? [{ file, named, diagnostics: [unknownFormat(file)] }] : [];
    const { diagnostics } = await format.read(text, file, surroundingsOf(root, file, options));
    return [{ file, named, format, text, diagnostics }];
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    return [{ file, named, format, diagnostics: thrown.diagnostics }];
  }
}

/** These files are another tool's, so what we cannot read in them is only a warning. */
async function checkForeign(root: string, spec: ForeignSpec): Promise<Checked[]> {
  const found = await readForeign(spec, readFrom(root)).then(
    ({ features, diagnostics }) => (features.length > 0 ? diagnostics : [noRequirements(spec), ...diagnostics]),
    (thrown: unknown) => (thrown instanceof Refusal ? thrown.diagnostics : Promise.reject(thrown)),
  );
  return spec.files.map((file) => ({
    ...{ file, named: false, format: { name: spec.tool } },
    diagnostics: found.filter((one) => one.file === file).map((one) => ({ ...one, severity: "warning" })),
  }));
}

function documentOf(text: string, file: string): unknown {
  const reading = parseJson(text, file);
  return /\.(md|ya?ml|toml)$/i.test(file) ? reading.value : accept(reading);
}

function unknownFormat(file: string): Diagnostic {
  const fix = `compare it with \`specproof schema <format>\`: ${knownFormats.map(({ name }) => name).join(", ")}`;
  return error("unknown_format", "this is none of the formats that specproof reads", { file, line: 1, column: 1, fix });
}

/** The contracts of a folder that was walked depend on one another, which no one file shows. */
async function checkTogether(root: string, checked: Checked[]): Promise<Diagnostic[]> {
  const contracts = checked.filter(({ format, named }) => format?.name === "sprint" && !named);
  if (contracts.length === 0) return [];
  const { checkSprintOrder } = await import("../formats/sprint/check-sprint-order.js");
  const { readSprintContract } = await import("../formats/sprint/read-sprint-contract.js");
  return [...new Set(contracts.map(({ file }) => path.dirname(file)))].flatMap((folder) => {
    const inFolder = contracts.filter(({ file }) => path.dirname(file) === folder);
    const readings = inFolder.map(({ file, text = "" }) => readSprintContract(text, file));
    return checkSprintOrder(readings, (id) => existsSync(path.resolve(root, folder, `${id}.json`)));
  });
}

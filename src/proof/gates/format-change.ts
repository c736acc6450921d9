import path from "node:path";
import { quote } from "shell-quote";
import { withEnvironment } from "../../environment/environment.js";
import { accept } from "../../formats/reading.js";
import { readSettings } from "../../formats/settings/read-settings.js";
import { languages } from "../../languages/index.js";
import { gitOver, locateRepository } from "../../workspace/git.js";
import { type Change, listChanges } from "../../workspace/list-changes.js";
import { overlayFiles } from "../../workspace/overlay-files.js";
import { type ProjectFiles, revisionFiles } from "../../workspace/project-files.js";
import { withScratchFolder } from "../../workspace/with-scratch-folder.js";
import { withCopy } from "../suite/with-copy.js";
import type { GateOptions } from "./gate.js";
import { pinScripts } from "./pin-scripts.js";
import { type Manifest, readManifest } from "./read-manifest.js";
import { readRules } from "./read-rules.js";

interface Formatter {
  command: string;
  script: string;
  /** The changed files that it may edit. */
  files: string[];
}

const scriptNames = ["format", "fmt", "format:write", "format:fix", "fix:format"];
const onlyChecks =
  /\s(--check|--list-different)\b|\bprettier\b.*\s-[cl]\b|\bbiome (format|ci|check)\b(?!.*--(write|fix|apply))/;
const writes = /\s(--write|--fix|-w)\b/;
const maxSeconds = 120;

/**
 * The tree after the base's formatter has run on it in a sandboxed copy. Only edits to the change's own files are kept,
 * and none to a file that was not formatted on the base. A formatter that is absent or fails changes nothing.
 */
export async function formatChange(
  root: string,
  { base, tree }: { base: string; tree: string },
  options: GateOptions,
): Promise<string> {
  const [changes, onBase] = await Promise.all([listChanges(root, base, tree), revisionFiles(root, base)]);
  const written = changes.filter(({ after }) => after !== undefined);
  const formatters = await chooseFormatters(
    onBase,
    written.map(({ file }) => file),
  );
  if (formatters.length === 0) return tree;

  const rules = await readRules(root, base);
  const timeoutSeconds = Math.min(rules.timeoutSeconds, maxSeconds);

  return withCopy({ ...options, root, base, rules }, { tree }, async ({ folder, install }) => {
    await install();

    /** `revision` with `files` as the formatter leaves them. */
    async function format({ command, script }: Formatter, revision: string, files: string[]): Promise<string> {
      await overlayFiles(root, { folder, tree: revision, files });
      options.onGate?.(command);
      const { exitCode } = await withEnvironment({ ...options, root, folder }, ({ exec, variablesIn }) =>
        // npx would otherwise fetch a formatter that the project has not installed.
        exec(script, { env: { ...variablesIn(), npm_config_yes: "false" }, timeoutSeconds }),
      );
      return exitCode === 0 ? withFilesIn(root, folder, revision, files) : revision;
    }

    const existed = new Set(written.filter(({ before }) => before !== undefined).map(({ file }) => file));
    let result = tree;
    for (const formatter of formatters) {
      const formatted = await format(formatter, result, formatter.files);
      const edits = await listChanges(root, result, formatted);
      const old = edits.map(({ file }) => file).filter((file) => existed.has(file));
      const unformatted = old.length > 0 ? await listChanges(root, base, await format(formatter, base, old)) : [];
      const kept = edits.filter((edit) => isLayout(edit) && !unformatted.some(({ file }) => file === edit.file));
      const files = kept.map(({ file }) => file);
      await overlayFiles(root, { folder, tree: formatted, files: [...new Set([...files, ...old])] });
      result = await withFilesIn(root, folder, result, files);
    }
    return result;
  });
}

/** No formatter means to remove a file or to empty it. */
function isLayout({ before = "", after }: Change): boolean {
  return after !== undefined && (after.trim() !== "" || before.trim() === "");
}

/** `revision`, with these files as they are in `folder`. */
export async function withFilesIn(root: string, folder: string, revision: string, files: string[]): Promise<string> {
  if (files.length === 0) return revision;
  const repository = await locateRepository(root);
  return withScratchFolder(async (scratch) => {
    const run = gitOver(repository, folder, path.join(scratch, "index"));
    await run(["read-tree", revision]);
    await run(["update-index", "--remove", "-z", "--stdin"], files);
    return run(["write-tree"]);
  });
}

/** The `format` setting alone, else one formatter for each language that the change touches. */
async function chooseFormatters(project: ProjectFiles, changed: string[]): Promise<Formatter[]> {
  if (changed.length === 0) return [];
  const [settingsText, manifestText] = await Promise.all(["specproof.yaml", "package.json"].map(project.read));
  const setting = settingsText === undefined ? undefined : accept(readSettings(settingsText, "specproof.yaml")).format;
  const scripts: Manifest["scripts"] = manifestText === undefined ? new Map() : readManifest(manifestText).scripts;
  const whole = (command: string): Formatter => ({ command, script: pinScripts(command, scripts), files: changed });
  if (setting !== undefined) return setting === false ? [] : [whole(setting)];

  const script = scriptNames
    .filter((name) => scripts.get(name)?.trim())
    .map((name) => whole(`npm run ${name}`))
    .find((one) => writes.test(one.script) || !onlyChecks.test(one.script));
  // A package script stands in for the formatter of the language whose manifest holds it.
  const asked = languages.filter(({ manifests }) => !(script && manifests.test("package.json")));
  const found = await Promise.all(asked.map((language) => language.formatter?.(project, changed)));
  const others = found.flatMap((one): Formatter[] => {
    if (!one?.files.length) return [];
    const paths = one.whole ? "" : ` ${quote(one.files.map((file) => `./${file}`))}`;
    return [{ ...one, script: one.command + paths }];
  });
  return script ? [script, ...others] : others;
}

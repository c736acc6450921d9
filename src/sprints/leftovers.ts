import { lstatSync } from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import { isMigration } from "../environment/services/migrations.js";
import { parseJson } from "../formats/json/parse-json.js";
import { isCode, languages } from "../languages/index.js";
import type { Rules } from "../proof/gates/gate.js";
import { pinScripts } from "../proof/gates/pin-scripts.js";
import { scriptsIn } from "../proof/gates/read-package.js";
import { suitesOf } from "../proof/gates/suites.js";
import { generatedHeader } from "../proof/generated-header.js";
import { runnerIn } from "../runners/index.js";
import { commandsOf } from "../runners/shell-commands.js";
import { type Change, listChanges } from "../workspace/list-changes.js";
import { overlayFiles } from "../workspace/overlay-files.js";
import { folderFiles } from "../workspace/project-files.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { writeJson } from "../workspace/write-atomically.js";

/** A sprint's copy: its checkout, and the project's folder in that. */
interface Place {
  top: string;
  folder: string;
}

const notesSchema = z.object({
  known: z.array(z.object({ file: z.string(), time: z.optional(z.number()) })),
  madeByCommands: z.array(z.string()),
  needed: z.array(z.string()),
});
type Notes = z.output<typeof notesSchema>;

/** Beside the copy, since whatever is in it is the project's code's to write. */
export const notesOn = (top: string): string => `${top}.leftovers.json`;

/** The files that stay out of a copy's work. They stay on disk, where the builder may want to read them. */
export function listLeftovers({ top, folder }: Place): string[] {
  return readNotes(top).known.flatMap(({ file, time }) => (modifiedAt(folder, file) === time ? file : []));
}

/** Tells the files that tests wrote in a sprint's copy from those that its builder meant, also in an earlier process. */
export class Leftovers {
  /** Each with its modification time: a file that is written again is weighed again. */
  private readonly known: Map<string, number | undefined>;
  private readonly madeByCommands: Set<string>;
  private readonly needed: Set<string>;

  constructor(
    private readonly copy: Place & { root: string; start: string },
    private readonly rules: Rules,
  ) {
    const { known, madeByCommands, needed } = readNotes(copy.top);
    this.known = new Map(known.map(({ file, time }) => [file, time]));
    this.madeByCommands = new Set(madeByCommands);
    this.needed = new Set(needed);
  }

  /** Of a command that only runs tests, new files are left out, and files that were there are put back. */
  async afterCommand(command: string, before: string, after: string): Promise<Record<"changed" | "leftOut", string[]>> {
    const { root, folder } = this.copy;
    const changes = before === after ? [] : await listChanges(root, before, after);
    const left = changes.length > 0 && (await this.onlyRunsTests(command)) ? changes.filter(mayBeLeftover) : [];
    const edited = left.flatMap(({ file, status }) => (status === "added" ? [] : file));
    await overlayFiles(root, { folder, tree: before, files: edited });
    for (const { file, status } of left) if (status === "added") this.known.set(file, modifiedAt(folder, file));
    const changed = changes.filter((change) => !left.includes(change)).map(({ file }) => file);
    for (const file of changed) this.madeByCommands.add(file);
    if (changes.length > 0) this.save();
    return { changed, leftOut: left.map(({ file }) => file) };
  }

  /**
   * Leaves out what the suite was seen to write when `tree` was judged, unless the builder may have typed it.
   * Gives the way to take that back, or nothing if there was no such file.
   */
  async afterJudging(tree: string, written: readonly string[] = []): Promise<(() => void) | undefined> {
    const changes = written.length > 0 ? await listChanges(this.copy.root, this.copy.start, tree) : [];
    const isUntyped = ({ file, status, after }: Change): boolean =>
      after === undefined || (status === "added" && (this.madeByCommands.has(file) || /\.(log|out|tmp)$/.test(file)));
    const left = changes
      .filter((one) => written.includes(one.file) && !this.needed.has(one.file) && mayBeLeftover(one) && isUntyped(one))
      .map(({ file }) => file);
    if (left.length === 0) return undefined;
    for (const file of left) this.known.set(file, modifiedAt(this.copy.folder, file));
    this.save();
    return () => {
      for (const file of left) {
        this.known.delete(file);
        this.needed.add(file);
      }
      this.save();
    };
  }

  private async onlyRunsTests(command: string): Promise<boolean> {
    // What a suite's command does before its last step may be a build, whose files are meant.
    const gates = suitesOf(this.rules).map((suite) => commandsOf(suite.command).at(-1) ?? []);
    const scripts = await scriptsIn(folderFiles(this.copy.folder));
    const lines = commandsOf(command).map((words) => words.join(" ").replace(/^(\w+=\S* |timeout \S+ )+/, ""));
    const acting = lines.filter((line) => !onlyLooks.test(line));
    const runsTests = (line: string): boolean =>
      // After a lone program, such as `make`, one more word names another job.
      gates.some((gate) => line === gate.join(" ") || (gate.length > 1 && line.startsWith(`${gate.join(" ")} `))) ||
      commandsOf(pinScripts(line, scripts)).every((words) => runnerIn(words.join(" ")) !== undefined);
    const saves = savesOwnText.test(command.replace(/'[^']*'|"(?:[^"\\]|\\.)*"/gs, "''"));
    return acting.length > 0 && acting.every(runsTests) && !saves && !asksForUpdate.test(command);
  }

  private save(): void {
    const known = [...this.known].map(([file, time]) => ({ file, time }));
    const notes: Notes = { known, madeByCommands: [...this.madeByCommands], needed: [...this.needed] };
    writeJson(notesOn(this.copy.top), notes);
  }
}

function readNotes(top: string): Notes {
  const file = notesOn(top);
  const text = readTextIfPresent(top, file);
  const notes = text === undefined ? undefined : notesSchema.safeParse(parseJson(text, file).value).data;
  return notes ?? { known: [], madeByCommands: [], needed: [] };
}

function modifiedAt(folder: string, file: string): number | undefined {
  try {
    return lstatSync(path.join(folder, file)).mtimeMs;
  } catch {
    // It is gone, or its folder is.
    return undefined;
  }
}

const onlyLooks = /^(cd|echo|cat|grep|head|tail|tee|ls|wc|true|\d)( |$)/;
/** A pipeline that starts with no test and ends in a file. */
const savesOwnText = /(^|[;&(\n]|\|\|)\s*(echo|cat|grep|head|tail|ls|wc)\b[^;&]*((?<!\s2)>|\|\s*tee\b)/;
const asksForUpdate = /(^|\s)(-u|-[\w-]*(update|regen|record)[\w=-]*|\w*(UPDATE|REGEN|RECORD)\w*=\S*)(\s|$)/;
const snapshot = /snap|golden|approved|cassette|expected|baseline|(^|\/)testdata\//i;

/** A test command may also record snapshots, lock dependencies and generate code, all on purpose. */
function mayBeLeftover({ file, after = "" }: Change): boolean {
  const name = path.posix.basename(file);
  const isManifest = languages.some(({ manifests }) => manifests.test(name)) || /[.-]lock\b/.test(name);
  return !(snapshot.test(file) || isManifest || isCode(file) || isMigration(file) || generatedHeader(after));
}

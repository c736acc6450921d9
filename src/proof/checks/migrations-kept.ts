import path from "node:path";
import { isMigration } from "../../environment/services/migrations.js";
import { isForTests } from "../../environment/settings/env-file.js";
import type { Check } from "../../formats/verdict.js";
import { isTestFile } from "../../languages/index.js";
import type { Change } from "../../workspace/list-changes.js";
import type { Evidence } from "../evidence.js";
import { conclude, type ProofCheck } from "./check.js";

export const migrationsKept: ProofCheck = { judge: judgeMigrationsKept };

/** Flyway's and golang-migrate's names, which tell a migration in any folder. */
const namedAsStep = /(^|\/)(V\d[\d._]*__[^/]+|\d+_[^/]+\.(up|down))\.sql$/;
/** These lie among migrations and are meant to be edited: repeatable steps, callbacks, dumps and seeds. */
const runsAnew = /(^|\/)(R__[^/]+|(before|after)[A-Z][^/]+|current|schema|structure|seeds?)\.sql$/;

const runsOnce = (file: string): boolean =>
  namedAsStep.test(file) || (isMigration(file) && (!runsAnew.test(file) || /(^|\/)\d[^/]*\/[^/]+$/.test(file)));

/** Tests start from an empty database, so they cannot see what a database that ran the old text now lacks. */
export function judgeMigrationsKept({ changes }: Pick<Evidence, "changes">): Check | undefined {
  const migrations = changes.filter(({ file }) => runsOnce(file) && !isTestFile(file) && isForTests(file));
  if (migrations.length === 0) return undefined;
  const concerns = migrations.flatMap((change) => {
    const { file, status, before } = change;
    if (status === "added" || before === undefined) return [];
    const now = status === "modified" ? [change] : changes.filter((other) => mayBeMoveOf(file, other));
    if (now.some(({ after = "" }) => stepsOf(file, after) === stepsOf(file, before))) return [];
    const deed = now.length > 0 ? "rewritten" : "deleted";
    const message = `${file} is a migration of the base, and was ${deed}: a database that has run it will not follow. Add a new migration instead`;
    return { file, message };
  });
  return conclude("migrations_kept", { concerns, otherwise: "no migration of the base was rewritten or deleted" });
}

/** Tools know a migration by its name, or by that of its own folder. */
function mayBeMoveOf(file: string, other: Change): boolean {
  const nameOf = (one: string): string => /(^|\/)(v?\d[^/]*\/[^/]+)$/i.exec(one)?.[2] ?? path.posix.parse(one).name;
  return other.status === "added" && nameOf(other.file) === nameOf(file);
}

const longString = `"""(?:(?!""")[^])*"""`;
const quoted = String.raw`${longString}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
/** Comments such as `-- +goose Down` and `-- migrate:up` are steps. */
const sqlComment = String.raw`--(?! ?(?:\+|migrate:))[^\n]*|/\*[^]*?\*/`;
/** With them go docstrings and a function's return type. */
const hashComment = String.raw`#[^\n]*|^[ \t]*${longString}(?=\s*^\s*[^\s),])|->[^:\n]*(?=:)`;
const slashComment = String.raw`//[^\n]*|/\*[^]*?\*/|<!--[^]*?-->`;
const imports = String.raw`^from \S+ import (?:\([^)]*\)|[^\n]*)|^import (?:[^\n{]*\{[^}]*\})?[^\n]*`;

/** What a migration does: its text without comments, imports, layout and style of quotes. */
function stepsOf(file: string, text: string): string {
  const isSql = file.endsWith(".sql");
  const remark = isSql ? sqlComment : /\.(py|rb|exs|ya?ml)$/.test(file) ? hashComment : slashComment;
  const tokens = [...text.matchAll(new RegExp(String.raw`(${remark}|${imports})|(${quoted})|\w+|\S`, "gm"))];
  const kept = tokens.flatMap(([token, skipped, string]) => {
    if (skipped !== undefined || token === ";") return [];
    if (string?.startsWith('"""')) return string.slice(3, -3).match(/\S+/g) ?? [];
    if (string !== undefined) return isSql ? string : `"${string.slice(1, -1).replace(/\\(?=["'])/g, "")}"`;
    return isSql ? token.toLowerCase() : token;
  });
  return kept.join(" ").replace(/ ,(?= [)\]}])/g, "");
}

import path from "node:path";
import * as z from "zod";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { readYamlAs, variables } from "../read-yaml-as.js";
import { isForTests } from "../settings/env-file.js";
import type { TestJob } from "../settings/find-test-jobs.js";
import { command } from "./service-kind.js";

export interface Preparation {
  command: string;
  folder: string;
  detected: boolean;
}

const migrationFolder = /(^|\/)(migrations?|migrate|drizzle|alembic\/versions|db\/changelog)\//i;
/** A migration has its place in an order, which the code around it has not. */
const numbered = /^(v|migration)?\d|^[\da-f]{12}_/i;

/** Whether a file is one step of a database's history, which is not to be rewritten once it has run. */
export function isMigration(file: string): boolean {
  const found = migrationFolder.exec(file);
  if (found === null || /\.(md|json|txt|snap)$|[._](test|spec)\./.test(file)) return false;
  const within = file.slice(found.index + found[0].length);
  return (
    file.endsWith(".sql") || /(^|\/)versions\//.test(file) || within.split("/").some((name) => numbered.test(name))
  );
}

/** Two migrations with the same place cannot both be next: they have one number, or follow one revision. */
export function placeOfMigration(file: string, text = ""): string | undefined {
  const found = migrationFolder.exec(file);
  if (found === null || !isMigration(file)) return undefined;
  const parent = /^down_revision\b[^=\n]*=\s*["']?(\w+)/m.exec(text)?.[1];
  if (parent) return `${path.posix.dirname(file)} after ${parent}`;
  const names = file.split("/");
  const first = file.slice(0, found.index + found[0].length).split("/").length - 1;
  const numbers = names.map((name) => /^(?:v|migration)?(\d+(?:[._-]\d+)*)(?![\da-z])/i.exec(name)?.[1]);
  // The innermost, since a folder may be a release that holds several.
  const at = numbers.findLastIndex(Boolean);
  return at < first ? undefined : `${names.slice(0, at).join("/")} ${numbers[at]?.replace(/^0+/, "")}`;
}

const migrates =
  /migrat|\bseed|prestart|\bdb[ :_-](push|setup|create|init|reset|prepare)|\balembic upgrade|\b(goose|dbmate)\b|^psql\b/i;
const doesNot =
  /^(echo|cp|mv|curl|wget|tar|sudo|if|for)\b|\b(docker|install|makemigrations|check|diff|lint|down)\b|\$\{\{/;

const migrate = "((db|prisma)[:_-])?migrat(e|ions?)";
const up = "[:_-]?(up|run|deploy|latest)";
/** The best first: one for the tests' own database. */
const scriptNames = [`test:${migrate}(${up})?`, `${migrate}(${up})?:tests?`, migrate + up, "(db[:_-])?migrate"].map(
  (name) => new RegExp(`^${name}$`),
);

/** The tools that a file gives away, and how each brings an empty database up to date. Django's tests do it themselves. */
const tools: [RegExp, string][] = [
  [/^alembic\.ini$/, "alembic upgrade head"],
  [/^prisma\/migrations\//, "prisma migrate deploy"],
  [/^prisma\/schema\.prisma$/, "prisma db push"],
  [/^knexfile\.\w+$/, "knex migrate:latest"],
  [/^drizzle\.config\.\w+$/, "drizzle-kit migrate"],
  [/^\.sequelizerc$/, "sequelize db:migrate"],
  [/^diesel\.toml$/, "diesel migration run"],
];
const home = /(^|\/)(package\.json|pyproject\.toml|alembic\.ini|go\.mod|Cargo\.toml|Makefile)$/;

/** What CI does to its database before it tests. Where CI has none, what the project offers for it. */
export async function detectPreparation(files: ProjectFiles, testJobs: TestJob[]): Promise<Preparation[]> {
  const withServices = testJobs.filter(({ hasServices }) => hasServices);
  const steps =
    withServices.length > 0
      ? withServices.flatMap(({ before }) => before).filter(({ text }) => migrates.test(text) && !doesNot.test(text))
      : await offeredSteps(files);
  const distinct = new Map(steps.map((step) => [`${step.folder}\0${step.text}`, step]));
  const prepared = [...distinct.values()].map(async ({ text, folder }) => {
    const ways = [
      (await usesDocker(text, folder, files)) ? [] : text,
      plainSql(text, folder, files.paths) ?? [],
    ].flat();
    return ways.length === 0 ? [] : [{ command: ways.join(" || "), folder, detected: true }];
  });
  return (await Promise.all(prepared)).flat();
}

async function offeredSteps(files: ProjectFiles): Promise<{ text: string; folder: string }[]> {
  const paths = files.paths.filter((file) => isMigration(file) || file.endsWith(".prisma")).filter(isForTests);
  if (paths.length === 0) return [];
  const homes = files.paths.filter((file) => home.test(file)).map((file) => path.posix.dirname(file));
  const nearest = (file: string): string =>
    homes.filter((folder) => file.startsWith(`${folder}/`)).sort((a, b) => b.length - a.length)[0] ?? ".";
  const steps = [...new Set(paths.map(nearest))].map(async (folder) => {
    const text = await offeredIn(folder, files);
    return text === undefined ? [] : [{ text, folder }];
  });
  return (await Promise.all(steps)).flat();
}

async function offeredIn(folder: string, files: ProjectFiles): Promise<string | undefined> {
  const at = (name: string): string => path.posix.join(folder, name);
  const best = (names: string[]): string | undefined =>
    scriptNames.flatMap((wanted) => names.filter((name) => wanted.test(name)))[0];
  const { scripts = {} } = (await readYamlAs(files, at("package.json"), z.object({ scripts: variables }))) ?? {};
  // Some scripts of such a name write a new migration.
  const script = best(
    Object.keys(scripts).filter((name) => !/migrat\w+[ :](dev|generate|create|make)/.test(scripts[name] ?? "")),
  );
  if (script) return `${files.paths.includes(".yarnrc.yml") ? "yarn" : "npm run"} ${script}`;
  const inFolder = files.paths.map((file) => path.posix.relative(folder, file));
  const tool = tools.find(([marker]) => inFolder.some((file) => marker.test(file)))?.[1];
  if (tool || inFolder.includes("manage.py")) return tool;
  const target = best((await files.read(at("Makefile")).catch(() => ""))?.match(/^[\w-]+(?=:)/gm) ?? []);
  return target && `make ${target}`;
}

/** Without a sandbox, that would start a container on the user's machine. */
async function usesDocker(text: string, folder: string, files: ProjectFiles): Promise<boolean> {
  if (!text.startsWith("make ")) return false;
  const makefile = await files.read(path.posix.join(folder, "Makefile")).catch(() => "");
  return /\bdocker\b.*migrat/.test(makefile ?? "");
}

/** Files such as `001_users.up.sql` are run by a tool that CI downloads and few machines have, and they need none. */
function plainSql(text: string, folder: string, paths: string[]): string | undefined {
  const first = paths.find((file) => file.endsWith(".up.sql") && isForTests(file) && isMigration(file));
  if (first === undefined || !/migrat/.test(text)) return undefined;
  const files = `${command(path.posix.relative(folder, path.posix.dirname(first)) || ".")}/*.up.sql`;
  // Without these, psql would go to a server of the user's.
  const address = `-h "\${PGHOST:?}" -p "\${PGPORT:?}"`;
  return `ls ${files} | sort -V | while read -r file; do psql ${address} -Xq -v ON_ERROR_STOP=1 -f "$file" || exit; done`;
}

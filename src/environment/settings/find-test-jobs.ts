import path from "node:path";
import type { WorkflowJob } from "../read-workflows.js";
import { kindOfImage } from "../services/index.js";
import { type Copied, mapValues, type Values } from "./env-file.js";

/** How CI tests one folder. */
export interface TestJob {
  job: WorkflowJob;
  folder: string;
  /** The variables of its test command. One that CI generates, or takes from its own secrets, is empty. */
  values: Values;
  /** What it runs first. */
  before: Command[];
  copies: Copied[];
  hasServices: boolean;
}

interface Command {
  text: string;
  folder: string;
  env: Values;
}

const runsTests =
  /(^|[\s/])(tests?(?![\w/.]|\s+-[a-z]\s)|test\.sh|py\.?test|vitest|jest|mocha|tox|nox|nextest|unittest)/;
const runsSomethingElse =
  /^(echo|cp|mv|mkdir|export|createdb|psql|mysql)\b|\b(install|add|sync|ruff|mypy|flake8|black)\b/;
const inBrowser = /e2e|playwright|cypress/i;

/** For each folder that CI tests, the job that an environment can follow best. */
export function findTestJobs(jobs: WorkflowJob[]): TestJob[] {
  const ranked = jobs.flatMap(testsOfJob).sort((a, b) => distance(a) - distance(b));
  return ranked.filter(({ folder }, index) => ranked.findIndex((other) => other.folder === folder) === index);
}

function distance({ job, hasServices }: TestJob): number {
  const needsMore = job.services.some(({ image }) => kindOfImage(image) === undefined);
  return (inBrowser.test(job.file + job.name) ? 4 : 0) + (needsMore ? 2 : 0) + (hasServices ? 0 : 1);
}

function testsOfJob(job: WorkflowJob): TestJob[] {
  const commands = job.steps.flatMap(commandsOf);
  return commands.flatMap(({ text, folder, env }, index) => {
    if (!runsTests.test(text) || runsSomethingElse.test(text) || /\bdocker\b|migrat/.test(text)) return [];
    const before = commands.slice(0, index);
    const written = { ...job.env, ...Object.assign({}, ...before.map(handedOn)), ...env };
    const hasServices = job.services.length > 0 || before.some(({ text }) => /\bdocker[ -]compose\b.* up\b/.test(text));
    return [
      { job, folder, values: mapValues(written, plainValue), before, copies: before.flatMap(copyOf), hasServices },
    ];
  });
}

function commandsOf({ run, folder, env }: WorkflowJob["steps"][number]): Command[] {
  const commands: Command[] = [];
  for (const part of run.replace(/\\\n\s*/g, " ").split(/\n|&&/)) {
    const text = part.trim();
    const [, target] = /^cd ([\w./-]+)$/.exec(text) ?? [];
    if (target !== undefined) folder = path.posix.join(folder, target, ".").replace(/\/$/, "");
    else if (text !== "" && !text.startsWith("#") && !/^(\.\.|\/)|\$/.test(folder))
      commands.push({ text, folder, env });
  }
  return commands;
}

function handedOn({ text }: Command): Values {
  const [, name, value = ""] = /^echo ["']?(\w+)=(.*?)["']? *>> *"?\$\{?GITHUB_ENV/.exec(text) ?? [];
  return name === undefined ? {} : { [name]: value.includes("$") ? "" : value };
}

function plainValue(written: string): string | undefined {
  if (/^\$\{\{\s*secrets\.\w+\s*\}\}$/.test(written)) return "";
  // Here a service is on its container's own port.
  const value = written.replace(/\$\{\{\s*job\.services\.[\w-]+\.ports\[['"]?(\d+)['"]?\]\s*\}\}/g, "$1");
  return value.includes("${{") ? undefined : value;
}

function copyOf({ text, folder }: Command): Copied[] {
  const [, source, file] = /^(?:(?:cp|mv)(?: -\w+)* ([\w./-]+)|touch) ([\w./-]+)$/.exec(text) ?? [];
  if (file === undefined || /^\/|\.\.\//.test(path.posix.join(folder, file)) || file.startsWith("/")) return [];
  return [{ file: path.posix.join(folder, file), source: source && path.posix.join(folder, source) }];
}

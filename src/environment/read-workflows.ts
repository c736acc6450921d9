import path from "node:path";
import * as z from "zod";
import type { ProjectFiles } from "../workspace/project-files.js";
import { readYamlAs, scalar, variables } from "./read-yaml-as.js";

export interface WorkflowJob {
  file: string;
  name: string;
  /** `ports` are as written, such as `5433:5432`. */
  services: { name: string; image: string; env: Record<string, string>; ports: string[] }[];
  /** The workflow's and the job's. */
  env: Record<string, string>;
  /** Those that run a command. `folder` is "." for the top, and `env` is the step's own. */
  steps: { run: string; folder: string; env: Record<string, string> }[];
}

const workflowFile = /^\.github\/workflows\/[^/]+\.ya?ml$/;

const optionalText = z.string().optional().catch(undefined);
const defaults = z
  .object({ run: z.object({ "working-directory": optionalText }) })
  .optional()
  .catch(undefined);
const service = z.object({ image: z.string(), env: variables, ports: z.array(scalar).catch([]) });
const step = z.object({ run: optionalText, "working-directory": optionalText, env: variables });
const job = z.object({
  env: variables,
  defaults,
  strategy: z
    .object({ matrix: z.record(z.string(), z.unknown()) })
    .optional()
    .catch(undefined),
  services: z.record(z.string(), service.optional().catch(undefined)).catch({}),
  steps: z.array(step.optional().catch(undefined)).catch([]),
});
const workflow = z.object({ env: variables, defaults, jobs: z.record(z.string(), job.optional().catch(undefined)) });

/**
 * The jobs of a project's GitHub Actions. `${{ env.NAME }}` is filled in, and so is `${{ matrix.name }}`, with its
 * first value. Other expressions stay as they are written. A broken file gives no jobs.
 */
export async function readWorkflows(files: ProjectFiles): Promise<WorkflowJob[]> {
  const read = async (file: string): Promise<WorkflowJob[]> => {
    const whole = await readYamlAs(files, file, workflow);
    if (whole === undefined) return [];
    return Object.entries(whole.jobs).flatMap(([name, one]) =>
      one ? [{ file, name, ...resolveJob(one, whole) }] : [],
    );
  };
  return (await Promise.all(files.paths.filter((file) => workflowFile.test(file)).map(read))).flat();
}

function resolveJob(one: z.output<typeof job>, whole: z.output<typeof workflow>): Omit<WorkflowJob, "file" | "name"> {
  const env = { ...whole.env, ...one.env };
  const fill = (text: string): string =>
    text.replace(/\$\{\{\s*(env|matrix)\.([\w-]+)\s*\}\}/g, (written, context: string, name: string) => {
      const value = context === "env" ? env[name] : [one.strategy?.matrix[name]].flat()[0];
      return scalar.safeParse(value).data ?? written;
    });
  const fillAll = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, fill(value)]));
  const usualFolder = one.defaults?.run["working-directory"] ?? whole.defaults?.run["working-directory"] ?? ".";
  const folderOf = (written: string): string =>
    path.posix.join(fill(written).replace(/^\$\{\{\s*github\.workspace\s*\}\}/, "."), ".").replace(/\/$/, "");
  return {
    env: fillAll(env),
    services: Object.entries(one.services).flatMap(([name, each]) =>
      each ? [{ name, image: fill(each.image), env: fillAll(each.env), ports: each.ports.map(fill) }] : [],
    ),
    steps: one.steps.flatMap((each) =>
      each?.run === undefined
        ? []
        : [{ run: fill(each.run), folder: folderOf(each["working-directory"] ?? usualFolder), env: fillAll(each.env) }],
    ),
  };
}

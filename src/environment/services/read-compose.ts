import path from "node:path";
import * as z from "zod";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { readYamlAs, scalar, variables } from "../read-yaml-as.js";
import { type FolderVariables, isForTests } from "../settings/env-file.js";
import { kindOfImage } from "./index.js";
import type { DeclaredService } from "./service-kind.js";

const composeFile = /(^|\/)((docker-)?compose([.-][\w.-]+)?|local)\.ya?ml$/;
const initFolder = "/docker-entrypoint-initdb.d";

/** Compose takes most lists in a short form and a long one. This gives the short one. */
const listOf = (long: z.ZodType<string>): z.ZodType<string[]> =>
  z
    .preprocess((value) => [value].flat(), z.array(z.union([scalar, long]).catch("")))
    .transform((all) => all.filter(Boolean));

const optionalText = z.string().optional().catch(undefined);
const container = z.object({
  image: optionalText,
  build: z.unknown().optional(),
  container_name: optionalText,
  hostname: optionalText,
  command: listOf(z.never()),
  environment: z.preprocess(
    (value) => (Array.isArray(value) ? Object.fromEntries(value.map((line) => String(line).split(/=(.*)/s))) : value),
    variables,
  ),
  env_file: listOf(z.object({ path: z.string() }).transform((long) => long.path)),
  ports: listOf(
    z.object({ published: scalar, target: scalar }).transform((long) => `${long.published}:${long.target}`),
  ),
  volumes: listOf(
    z.object({ source: z.string(), target: z.string() }).transform((long) => `${long.source}:${long.target}`),
  ),
});
const compose = z.object({ services: z.record(z.string(), container.optional().catch(undefined)) });

type Container = z.output<typeof container>;

/** The services in a project's compose files, and the variables of the containers that it builds. */
export async function readCompose(
  files: ProjectFiles,
): Promise<{ services: DeclaredService[]; containerVariables: FolderVariables[] }> {
  const paths = files.paths.filter((file) => composeFile.test(file) && isForTests(file) && file.split("/").length <= 3);
  const read = async (file: string) =>
    Object.entries((await readYamlAs(files, file, compose))?.services ?? {}).flatMap(([name, one]) =>
      one ? [{ ...one, name, folder: path.posix.dirname(file) }] : [],
    );
  const all = (await Promise.all(paths.map(read))).flat();
  const services = all.flatMap((one) => {
    // An override file adds to a service whose image is in another.
    const image =
      one.image ?? all.find(({ name, folder, image }) => image && name === one.name && folder === one.folder)?.image;
    const kind = kindOfImage(image ?? "") ?? (one.build ? kindOfImage(one.name) : undefined);
    return kind ? [{ kind, folder: one.folder, ...describe(one, files.paths) }] : [];
  });
  const built = all.filter(({ name }) => all.some((other) => other.name === name && other.build !== undefined));
  return { services, containerVariables: built.map(({ folder, environment }) => ({ folder, values: environment })) };
}

function describe(
  one: Container & { name: string; folder: string },
  paths: string[],
): Omit<DeclaredService, "kind" | "folder"> {
  const [, password] = /--requirepass[ =]["']?([^\s"']+)/.exec(one.command.join(" ")) ?? [];
  const initScripts = one.volumes.flatMap((volume) => {
    const [source = "", target] = volume.split(":");
    const mounted = path.posix.join(one.folder, source, ".").replace(/\/$/, "");
    return target?.startsWith(initFolder)
      ? paths.filter((file) => [file, path.posix.dirname(file)].includes(mounted))
      : [];
  });
  return {
    hosts: [one.name, one.container_name ?? [], one.hostname ?? []].flat(),
    ports: one.ports,
    env: password === undefined ? one.environment : { ...one.environment, REDIS_PASSWORD: password },
    envFiles: one.env_file.map((file) => path.posix.join(one.folder, file)),
    initScripts,
  };
}

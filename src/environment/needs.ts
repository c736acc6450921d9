import { isDeepStrictEqual } from "node:util";
import type * as z from "zod";
import type { needsShape } from "../formats/settings/needs-schema.js";
import type { ProjectFiles } from "../workspace/project-files.js";
import { readWorkflows, type WorkflowJob } from "./read-workflows.js";
import { kindOfImage } from "./services/index.js";
import { detectPreparation, type Preparation } from "./services/migrations.js";
import { readCompose } from "./services/read-compose.js";
import type { DeclaredService } from "./services/service-kind.js";
import {
  type Example,
  type FolderVariables,
  isEnvFile,
  isForTests,
  readExamples,
  type Values,
} from "./settings/env-file.js";
import { findTestJobs } from "./settings/find-test-jobs.js";

/** What a revision says that its tests need around them. It is plain data, and holds nothing of the user's. */
export interface Needs {
  services: DeclaredService[];
  /** Where `services` is configured, no other kind is started. */
  onlyDeclared: boolean;
  /** The revision's own settings files, which the code reads as each tree has them. */
  envFiles: string[];
  examples: Example[];
  /** What the compose file gives the project's own containers. */
  containerVariables: FolderVariables[];
  ciVariables: FolderVariables[];
  env: Values;
  prepare: Preparation[];
}

type Configured = z.output<z.ZodObject<typeof needsShape>>;

export async function readNeeds(files: ProjectFiles, settings: Configured | undefined): Promise<Needs> {
  const [compose, jobs] = await Promise.all([readCompose(files), readWorkflows(files)]);
  const testJobs = findTestJobs(jobs);
  const [examples, prepare] = await Promise.all([
    readExamples(
      files,
      testJobs.flatMap(({ copies }) => copies),
    ),
    settings?.prepare?.map(({ command, folder = "." }) => ({ command, folder, detected: false })) ??
      detectPreparation(files, testJobs),
  ]);
  // Tests that CI runs with no service would be led away from their own default, such as SQLite.
  const testsUseServices = testJobs.length === 0 || testJobs.some(({ hasServices }) => hasServices);
  return {
    services: settings?.services?.map(configuredService) ?? [
      ...[...new Set(testJobs.map(({ job }) => job))].flatMap(servicesOfJob),
      ...compose.services,
    ],
    onlyDeclared: settings?.services !== undefined,
    envFiles: files.paths.filter((file) => isEnvFile(file) && isForTests(file)),
    examples,
    containerVariables: testsUseServices ? compose.containerVariables : [],
    ciVariables: testJobs.map(({ folder, values }) => ({ folder, values })),
    env: settings?.env ?? {},
    prepare,
  };
}

function configuredService(service: NonNullable<Configured["services"]>[number]): DeclaredService {
  const { kind, host: hosts = [], port = [], user: users, database: databases } = service;
  return { kind, folder: ".", hosts, ports: port.map((one) => `${one}:${one}`), env: {}, users, databases };
}

function servicesOfJob({ services }: WorkflowJob): DeclaredService[] {
  return services.flatMap(({ name, image, env, ports }) => {
    const kind = kindOfImage(image);
    return kind ? [{ kind, folder: ".", hosts: [name], ports, env }] : [];
  });
}

/** The base's needs, and those that a change brings: its first server of a kind, or a new variable. */
export function withAddedNeeds(base: Needs, changed: Needs): Needs {
  const isNew = ({ kind }: DeclaredService): boolean => base.services.every((service) => service.kind !== kind);
  const added = changed.ciVariables.filter((one) => !base.ciVariables.some((old) => isDeepStrictEqual(old, one)));
  return {
    ...changed,
    services: [...base.services, ...changed.services.filter(isNew)],
    ciVariables: [...added, ...base.ciVariables],
    env: { ...changed.env, ...base.env },
    prepare: base.prepare,
  };
}

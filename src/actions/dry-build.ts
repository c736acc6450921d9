import { error, Refusal } from "../formats/diagnostic.js";
import { BuildRecord } from "../missions/build/build-record.js";
import { findProject } from "../workspace/find-project.js";
import type { BuildOptions } from "./build.js";
import { type DryRunOutcome, dryRun } from "./dry-run.js";

/** Shows what a build's spec would run. It calls no model, so the spec has to be drafted already. */
export async function dryBuild(options: BuildOptions): Promise<DryRunOutcome> {
  const root = findProject(options);
  const { specId } = BuildRecord.open(root, options.request, options).state;
  if (specId !== undefined) return dryRun({ ...options, project: root, target: specId });
  const fix = "leave out --dry-run and --yes: the build then waits for your approval before it runs anything";
  throw new Refusal(error("no_spec_yet", "this request has no spec yet, and drafting one takes a model", { fix }));
}

import { openRoles } from "../agents/open-roles.js";
import type { Settings } from "../config/settings.js";
import { error, Refusal } from "../formats/diagnostic.js";
import { type BuildRecord, type Scaffold, scaffolds } from "../missions/build/build-record.js";
import { draftQuickSpec } from "../missions/build/draft-quick-spec.js";
import { modelPlanner } from "../missions/build/model-planner.js";
import { guessScaffold, isEmptyProject, scaffoldProject } from "../missions/build/scaffold-project.js";
import type { Stop } from "../models/model.js";
import { checkBase } from "../proof/check-base.js";
import { readRules } from "../proof/gates/read-rules.js";
import { git, resolveCommit } from "../workspace/git.js";
import type { BuildOptions } from "./build.js";
import { walkMission } from "./walk-mission.js";

/** Takes a request as far as a spec, and gives its id. Whatever can be known to be wrong is refused before asking. */
export async function planBuild(
  root: string,
  record: BuildRecord,
  settings: Settings,
  options: BuildOptions,
): Promise<string | Stop> {
  const { request, hint, signal, onNotice, onActivity } = options;
  const onStage = (stage: string): void => onActivity?.({ kind: "stage", stage });
  const onGate = (command: string): void => onActivity?.({ kind: "gate", command });
  const isNew = record.state.scaffold !== undefined || isEmptyProject(root);
  if (!isNew && (await resolveCommit(root, "HEAD")) === undefined) {
    const fix = "run: git init && git add -A && git commit -m 'Start'";
    throw new Refusal(
      error("no_commit", "this folder has files but no git commit, and a build starts from one", { fix }),
    );
  }
  const models = openRoles(root, settings, options);
  try {
    const [model] = await Promise.all([models.planner(), models.builder()]);
    if (isNew) {
      const scaffold = record.state.scaffold ?? (await chooseScaffold(options));
      const fix = "add --scaffold node or --scaffold python";
      if (!scaffold)
        return {
          kind: "stop",
          code: "scaffold_needed",
          reason: "the folder is empty, so it needs a project to start from",
          fix,
        };
      record.save({ scaffold });
      await scaffoldProject(root, scaffold);
      record.save({ scaffold: undefined });
      onNotice?.(`committed a ${scaffold} scaffold`);
    }
    const base = await git(root, ["rev-parse", "HEAD"]);
    onStage("Running the gates on a copy of the base");
    await checkBase({ root, base, sandbox: settings.sandbox, passEnv: settings.passEnv, signal, onNotice, onGate });
    const { gates } = await readRules(root, base);
    const planner = modelPlanner(model, record, settings.budget, signal);
    const planning = { root, request, record, planner, hint, gates, unattended: options.yes, onNotice, onStage };
    return await (options.quick
      ? draftQuickSpec(planning, isNew ? "greenfield" : "brownfield")
      : walkMission(planning, options.interview));
  } finally {
    await models.close();
  }
}

async function chooseScaffold({ scaffold, yes, request, interview }: BuildOptions): Promise<Scaffold | undefined> {
  if (scaffold !== undefined) return scaffold;
  const guess = guessScaffold(request);
  return yes ? guess : interview?.chooseScaffold(scaffolds, guess);
}

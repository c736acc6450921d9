import { existsSync } from "node:fs";
import type { Role } from "../config/read-layers.js";
import type { ModelSource, Settings } from "../config/settings.js";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { importRuntime } from "./embedded/open-embedded.js";
import { noServerFor } from "./open-models.js";
import { requirePrice } from "./prices.js";
import { discoverServer } from "./servers/discover-server.js";
import { examineServer, type ServerReport } from "./servers/examine-server.js";

export interface ModelsReport {
  /** A server with no role is running, but a run would not choose it. */
  servers: (ServerReport & { roles: Role[] })[];
  embedded: { installed: boolean; roles: Role[] };
  faults: Diagnostic[];
}

/** Where each role's requests would go, and what stands in their way. A role that an agent plays needs no model. */
export async function examineModels(settings: Settings): Promise<ModelsReport> {
  const installed = (await faultsOf(() => importRuntime(undefined))).length === 0;
  const faults = await faultsOf(() => requirePrice(settings));
  const result: ModelsReport = { servers: [], embedded: { installed, roles: [] }, faults };
  const all = (["builder", "planner", "stronger"] as const).filter(
    (role) => role === "stronger" || !settings.agents[role],
  );
  for (const source of new Set(all.flatMap((role) => settings[role] ?? []))) {
    const roles = all.filter((role) => settings[role] === source);
    await examineSource(source, roles, settings, result);
  }
  return result;
}

async function examineSource(
  source: ModelSource,
  roles: Role[],
  { discover }: Settings,
  result: ModelsReport,
): Promise<void> {
  if (source.kind === "server" || source.kind === "pool") {
    const examined = await Promise.all((source.kind === "pool" ? source.servers : [source]).map(examineServer));
    const someWork = examined.some(({ report }) => report.model !== undefined);
    for (const { report, faults } of examined) {
      result.servers.push({ ...report, roles });
      // A pool goes on without a server that is down.
      const bearable = ({ code }: Diagnostic): boolean => someWork && code.startsWith("server_");
      result.faults.push(
        ...faults.map((fault): Diagnostic => (bearable(fault) ? { ...fault, severity: "warning" } : fault)),
      );
    }
    return;
  }
  const { model } = source;
  if (source.kind === "found") {
    const [chosen, examined] = await Promise.all([
      discoverServer(discover, model, {}),
      Promise.all(discover.map((baseUrl) => examineServer({ ...source, kind: "server", baseUrl }))),
    ]);
    for (const { report, faults } of examined) {
      if (report.reachable) result.servers.push({ ...report, roles: report.address === chosen ? roles : [] });
      if (report.address === chosen) result.faults.push(...faults);
    }
    if (chosen !== undefined) return;
    if (model !== undefined) {
      result.faults.push(noServerFor(model));
      return;
    }
  }
  result.embedded.roles.push(...roles);
  result.faults.push(...(await faultsOf(() => importRuntime(model, source.kind === "found" ? source.keysSet : []))));
  if (model !== undefined && !model.startsWith("hf:") && !existsSync(model))
    result.faults.push(error("model_not_found", `${model} is not a file`, { fix: "give the path of a .gguf file" }));
}

function faultsOf(check: () => Promise<unknown>): Promise<Diagnostic[]> {
  return check().then(
    () => [],
    (thrown: unknown) => {
      if (thrown instanceof Refusal) return thrown.diagnostics;
      throw thrown;
    },
  );
}

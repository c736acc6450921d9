import { type Diagnostic, warning } from "../formats/diagnostic.js";
import type { Path, Reading } from "../formats/reading.js";
import { isOnThisMachine } from "../formats/settings/server-address.js";
import type { RoleFields, SettingsFile } from "../formats/settings/settings-schema.js";
import { schemeOf } from "./scheme-of.js";

/**
 * A project's file may come from a stranger. What is kept is listed here one by one,
 * so that a new setting is untrusted until someone decides otherwise.
 */
export function dropUntrusted(
  file: SettingsFile,
  locate: Reading<unknown>["locate"],
): { fields: Partial<SettingsFile>; warnings: Diagnostic[] } {
  const warnings: Diagnostic[] = [];
  const drop = (path: Path, what: string): undefined => {
    const fix = "if you want it, give it as a flag, a SPECPROOF_ variable, or in ~/.config/specproof/config.yaml";
    const message = `${path.join(".")} is ignored: a project's file may not ${what}`;
    warnings.push(warning("untrusted_setting", message, { ...locate(path), fix }));
  };
  const role = ({ baseUrl, model, apiKeyEnv, concurrency, contextTokens, price }: RoleFields, at: Path): RoleFields => {
    if (apiKeyEnv) drop([...at, "apiKeyEnv"], "name a key's variable");
    if (price) drop([...at, "price"], "say what your models cost");
    const away = "name a server off this machine";
    return {
      baseUrl: baseUrl && !baseUrl.every(isOnThisMachine) ? drop([...at, "baseUrl"], away) : baseUrl,
      model: model && schemeOf(model) ? drop([...at, "model"], "name a hosted model or a download") : model,
      concurrency,
      contextTokens,
    };
  };
  for (const key of ["agent", "plannerAgent"] as const) if (file[key]) drop([key], "name a command for you to run");
  for (const key of ["agentTurns", "agentMinutes"] as const) if (file[key]) drop([key], "say what your agent spends");
  if (file.discover) drop(["discover"], "say where to look for servers");
  if (file.passEnv?.length) drop(["passEnv"], "pass your variables to its own commands");
  const fields = {
    ...role(file, []),
    planner: file.planner && role(file.planner, ["planner"]),
    stronger: file.stronger && role(file.stronger, ["stronger"]),
    maxTokens: file.maxTokens,
    maxUsd: file.maxUsd,
    maxMinutes: file.maxMinutes,
    sandbox: file.sandbox === false ? drop(["sandbox"], "turn the sandbox off") : file.sandbox,
  };
  return { fields, warnings };
}

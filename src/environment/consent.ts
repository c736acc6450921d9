import type { Permissions } from "../config/settings.js";
import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { findObstacle, type Obstacle } from "./sandbox/bubblewrap.js";

/** The permissions of a model's code. Where no sandbox works it does not run, unless a person agrees. */
export async function permitModel(
  permissions: Permissions,
  confirm?: (question: string) => Promise<boolean>,
): Promise<Permissions & { byModel: true }> {
  const obstacle = permissions.sandbox ? await findObstacle() : undefined;
  if (obstacle === undefined) return { ...permissions, byModel: true };
  const question = `There is no sandbox: ${obstacle.reason}. Let a model's code read, change and call all that you can?`;
  if (await confirm?.(question)) return { ...permissions, sandbox: false, byModel: true };
  throw refuseUnconfined(obstacle);
}

export function refuseUnconfined({ reason, fix }: Obstacle): Refusal {
  const orConsent = `${fix}. Or add --no-sandbox, which lets it read, change and call all that you can`;
  return new Refusal(error("no_sandbox", `a model's code runs only in a sandbox: ${reason}`, { fix: orConsent }));
}

/** The user's own tree runs all the same, as it would from their shell. This says so. */
export async function noteUnconfined({ sandbox }: Permissions): Promise<Diagnostic[]> {
  const obstacle = sandbox ? await findObstacle() : undefined;
  if (obstacle === undefined) return [];
  const message = `gates run with no sandbox, so tests can read, change and call all that you can: ${obstacle.reason}`;
  return [warning("no_sandbox", message, { fix: obstacle.fix })];
}

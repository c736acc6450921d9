import type { ModelOptions } from "../model.js";
import { findModel } from "./choose-model.js";
import { connect } from "./connect.js";
import type { Failure } from "./failure.js";
import { inspectServer, type Server } from "./inspect-server.js";

const probeMs = 3_000;

/** The address of the best running server: one with the named model, else a loaded one, else any. Ties go by order. */
export async function discoverServer(
  candidates: string[],
  name: string | undefined,
  { signal, onNotice }: ModelOptions,
): Promise<string | undefined> {
  const found = await Promise.all(
    candidates.map(async (baseUrl) => {
      const connection = connect({ baseUrl, api: "openai" });
      const limit = AbortSignal.timeout(probeMs);
      const result = await inspectServer(connection, baseUrl, signal ? AbortSignal.any([signal, limit]) : limit);
      await connection.close();
      if (result.kind === "server" && result.models?.length === 0) {
        onNotice?.(`${result.make?.name ?? "A server"} runs at ${baseUrl}, but has no model.`);
      }
      return { baseUrl, merit: meritOf(result, name) };
    }),
  );
  return found.filter(({ merit }) => merit > 0).sort((a, b) => b.merit - a.merit)[0]?.baseUrl;
}

/** Zero for whatever else listens on such a port, which is never sent any code. */
function meritOf(result: Server | Failure, name: string | undefined): number {
  if (result.kind === "failure") return result.status === 503 && /loading model/i.test(result.reason) ? 2 : 0;
  if (!result.models?.length) return 0;
  if (name !== undefined && findModel(result, name)) return 4;
  return result.models.some(({ loaded }) => loaded !== false) ? 3 : 1;
}

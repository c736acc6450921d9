import { doctor } from "specproof";

/** The server that a run would use, by the same flags, variables and settings, and what is wrong if there is none. */
export async function findServer({ baseUrl, model } = {}) {
  const { servers, diagnostics } = await doctor({ baseUrl, model });
  return {
    server: servers.find(({ roles, model }) => roles.includes("builder") && model !== undefined),
    faults: diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message),
  };
}

import { keyVariables } from "../../config/providers.js";
import type { ServerSource } from "../../config/settings.js";
import { type Diagnostic, error, Refusal, warning } from "../../formats/diagnostic.js";
import { lookUp } from "../catalogue.js";
import { stopOfFailure } from "./back-off.js";
import { type Connection, connect } from "./connect.js";
import { chooseModel, findModel } from "./discover-server.js";
import { failureOf, type ServerFailure } from "./failure.js";
import { askAboutServer, inspectServer } from "./inspect-server.js";
import { limitsOf } from "./reach-server.js";

const probeMs = 5_000;

/** Below this, a step has little room for a file and its rewrite. */
const comfortableWindow = 8_192;

export interface ServerReport {
  address: string;
  reachable: boolean;
  make?: string;
  model?: string;
  loaded?: boolean;
  contextTokens?: number;
  slots?: number;
  sharedWindow?: boolean;
}

interface Examination {
  report: ServerReport;
  faults: Diagnostic[];
}

/** What a run would find on a server. No model is loaded or asked. */
export async function examineServer(source: ServerSource): Promise<Examination> {
  const report: ServerReport = { address: source.baseUrl, reachable: false };
  if (source.missingKey) {
    // Any other name may be a key that was given by mistake, so it is not shown.
    const fix = keyVariables.includes(source.missingKey)
      ? `export ${source.missingKey}`
      : "export it; --api-key-env and apiKeyEnv take the variable's name, not the key";
    return {
      report,
      faults: [error("missing_key", `the variable for the key of ${source.baseUrl} is not set`, { fix })],
    };
  }
  const connection = connect(source);
  try {
    return await examine(source, connection);
  } catch (thrown) {
    if (thrown instanceof Refusal) return { report: { ...report, reachable: true }, faults: thrown.diagnostics };
    throw thrown;
  } finally {
    await connection.close();
  }
}

async function examine(source: ServerSource, connection: Connection): Promise<Examination> {
  const address = source.baseUrl;
  const signal = AbortSignal.timeout(probeMs);
  const failed = (failure: ServerFailure): Examination => {
    const { code, reason, fix = "wait until it is ready, or look at its log" } = stopOfFailure(failure, address);
    return { report: { address, reachable: connection.reached }, faults: [error(code, reason, { fix })] };
  };
  const server = await inspectServer(connection, address, signal);
  if (server.kind === "failure") return failed(server);
  if (server.models === undefined) {
    const path = `${new URL(server.baseUrl).pathname}/models`;
    const failure = await connection.json(path, signal).then(() => undefined, failureOf);
    if (failure?.status === 401) return failed(failure);
  }
  const { make } = server;
  const served = chooseModel(server, source.model);
  const { name: model, loaded } = served;
  const described = await make?.describe?.(askAboutServer(connection, server, signal), model);
  const raisedTo = make?.reloads ? (source.contextTokens ?? described?.wantedTokens) : undefined;
  const contextTokens = raisedTo ? Math.max(raisedTo, served.contextTokens ?? 0) : served.contextTokens;
  const limits = limitsOf(source, { ...served, contextTokens }, (await lookUp(source, model))?.listing);
  const faults: Diagnostic[] = [];
  if (server.models && !make?.answersToAnyName && !findModel(server, model)) {
    const names = server.models.slice(0, 8).map(({ name }) => name);
    const fix = `install it there, or name one of its models: ${names.join(", ") || "it has none"}`;
    faults.push(warning("unknown_model", `${address} does not list the model ${model}`, { fix }));
  }
  if ((limits.contextTokens ?? Infinity) < comfortableWindow) {
    const message = `${model} at ${address} has a window of ${limits.contextTokens} tokens, which fits only small files`;
    const fix = limits.contextTokens === source.contextTokens ? "raise --context-tokens" : make?.widen;
    faults.push(warning("small_window", message, { fix: fix ?? "raise it on the server" }));
  }
  const report = {
    address,
    reachable: true,
    make: make?.name,
    model,
    loaded,
    ...limits,
    sharedWindow: make?.sharesWindow,
  };
  return { report, faults };
}

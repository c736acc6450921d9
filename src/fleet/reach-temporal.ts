import { type ClientConnectConfig, loadClientConnectConfig } from "@temporalio/envconfig";
import { error, messageOf, Refusal } from "../formats/diagnostic.js";

export interface FleetFlags {
  /** The server's address. Without it, Temporal's own settings say. */
  temporal?: string;
  taskQueue?: string;
  remote?: string;
}

export const fleetDefaults = { taskQueue: "specproof", remote: "origin" };

type ConnectOptions = Pick<ClientConnectConfig["connectionOptions"], "address" | "apiKey" | "tls" | "metadata">;

/** The namespace, TLS and key come from Temporal's own variables and profile file, never from the project. */
export async function reachTemporal<Connection>(
  flags: FleetFlags,
  connect: (options: ConnectOptions, namespace: string) => Promise<Connection>,
): Promise<Connection> {
  let address = flags.temporal;
  try {
    const { connectionOptions, namespace = "default" } = loadClientConnectConfig();
    address ??= connectionOptions.address ?? "localhost:7233";
    return await connect({ ...connectionOptions, address }, namespace);
  } catch (thrown) {
    const fix = "give --temporal <host:port> of a running server, and check the TEMPORAL_* variables";
    const message = `cannot use Temporal${address ? ` at ${address}` : ""}: ${messageOf(thrown)}`;
    throw new Refusal(error("temporal_unreachable", message, { fix }));
  }
}

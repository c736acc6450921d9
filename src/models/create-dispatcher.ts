import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { isOnThisMachine } from "../formats/settings/server-address.js";

/** Connections that heed the proxy variables, except to this machine. A `silenceMs` of 0 waits for ever. */
export function createDispatcher(address: string, silenceMs: number): Dispatcher {
  const options = { headersTimeout: silenceMs, bodyTimeout: silenceMs };
  return isOnThisMachine(address) ? new Agent(options) : new EnvHttpProxyAgent(options);
}

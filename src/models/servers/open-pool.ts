import type { PoolSource } from "../../config/settings.js";
import type { Model, ModelOptions, Stop } from "../model.js";
import { openServer } from "./open-server.js";

export async function openPool({ servers: [first] }: PoolSource, options: ModelOptions): Promise<Model | Stop> {
  if (first === undefined) throw new Error("a pool has no server");
  options.onNotice?.(`Only ${first.baseUrl} is used.`);
  return openServer(first, options);
}

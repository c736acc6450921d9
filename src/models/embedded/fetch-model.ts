import { readdirSync } from "node:fs";
import path from "node:path";
import { fetch } from "undici";
import * as z from "zod";
import type { Hub } from "../../config/settings.js";
import { error, Refusal } from "../../formats/diagnostic.js";
import { plainLine } from "../../formats/plain-text.js";
import { cacheFolder } from "../../workspace/cache-folder.js";
import { createDispatcher } from "../create-dispatcher.js";
import type { ModelOptions } from "../model.js";
import { reasonOf } from "../servers/failure.js";
import { downloadFile, type Get } from "./download-file.js";
import { filesOfQuant, isWeights, readHubName } from "./hub-name.js";

const silenceMs = 60_000;
const listing = z.array(
  z.object({ path: z.string(), size: z.number().default(0), lfs: z.object({ oid: z.hex() }).optional() }),
);

/** The path of a hub model in the cache, downloaded first if need be. Once it is there, the hub is not asked again. */
export async function fetchModel(name: string, hub: Hub, { onDownload, signal }: ModelOptions): Promise<string> {
  const { repository, quant } = readHubName(name);
  const folder = cacheFolder("models", repository);
  const [cached] = filesOfQuant(readdirSync(folder), quant);
  if (cached !== undefined) return path.join(folder, cached);

  const refusal = (reason: string, fix: string): Refusal =>
    new Refusal(error("download_failed", `cannot download ${name}: ${reason}`, { fix }));
  const dispatcher = createDispatcher(hub.endpoint, silenceMs);
  const authorization: Record<string, string> = hub.token ? { authorization: `Bearer ${hub.token.reveal()}` } : {};
  // fetch drops the token when the hub redirects to another origin, as it does for every large file.
  const get = async (address: string, headers: Record<string, string> = {}): ReturnType<Get> => {
    const response = await fetch(`${hub.endpoint}/${address}`, {
      dispatcher,
      signal,
      headers: { ...headers, ...authorization },
    });
    if (response.ok) return response;
    const reason = `${hub.endpoint} answered ${response.status}: ${plainLine(await response.text(), 200)}`;
    throw refusal(reason, "check the name, set HF_TOKEN if the model is gated, or give a .gguf file with --model");
  };

  try {
    const tree = listing.safeParse(await (await get(`api/models/${repository}/tree/main?recursive=true`)).json());
    const files = (tree.data ?? []).filter((file) => isWeights(file.path));
    const paths = files.map((file) => file.path);
    const wanted = filesOfQuant(paths, quant);
    const [first] = wanted;
    if (first === undefined) {
      const fix = paths.length > 0 ? `it has ${plainLine(paths.join(", "), 500)}` : "name a repository of GGUF files";
      throw refusal(`${repository} has no ${quant} file`, fix);
    }
    for (const { path: file, size, lfs } of files.filter((each) => wanted.includes(each.path))) {
      const address = `${repository}/resolve/main/${file.split("/").map(encodeURIComponent).join("/")}`;
      const target = path.join(folder, path.basename(file));
      await downloadFile((headers) => get(address, headers), { target, size, sha256: lfs?.oid }, onDownload);
    }
    return path.join(folder, path.basename(first));
  } catch (thrown) {
    if (thrown instanceof Refusal) throw thrown;
    throw refusal(reasonOf(thrown), "run again to go on from where it stopped, or give a .gguf file with --model");
  } finally {
    await dispatcher.destroy();
  }
}

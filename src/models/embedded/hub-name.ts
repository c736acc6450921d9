import { error, Refusal } from "../../formats/diagnostic.js";

export interface HubName {
  repository: string;
  quant: string;
}

const shape = /^hf:(\w[\w.-]*\/\w[\w.-]*)(?::(\w[\w.-]*))?$/;
const shard = /-(\d{5})-of-(\d{5})\.gguf$/;

export function readHubName(name: string): HubName {
  const [, repository, quant = "Q4_K_M"] = shape.exec(name) ?? [];
  if (repository !== undefined) return { repository, quant: quant.toUpperCase() };
  throw new Refusal(error("invalid_model", `${name} is not a hub name`, { fix: "write it as hf:org/repo:Q4_K_M" }));
}

/** The model files among a repository's files; a vision projector is none. */
export function isWeights(file: string): boolean {
  return /\.gguf$/i.test(file) && !/mmproj/i.test(file);
}

/** The one file of a quantisation, or all of its shards in order. Empty when the files hold no whole set. */
export function filesOfQuant(files: string[], quant: string): string[] {
  const ending = (file: string): string => file.replace(shard, ".gguf").slice(0, -".gguf".length).toUpperCase();
  const matches = files.filter(
    (file) => isWeights(file) && [..."-._/"].some((mark) => `/${ending(file)}`.endsWith(mark + quant)),
  );
  const [whole] = matches.filter((file) => !shard.test(file)).sort((a, b) => a.length - b.length);
  if (whole !== undefined) return [whole];
  const [first = ""] = matches.sort();
  const shards = matches.filter((file) => ending(file) === ending(first));
  return shards.length === Number(shard.exec(first)?.[2]) ? shards : [];
}

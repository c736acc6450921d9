import { type KindName, serviceKinds } from "../../formats/settings/needs-schema.js";
import { mysql } from "./mysql.js";
import { postgres } from "./postgres.js";
import { redis } from "./redis.js";
import type { ServiceKind } from "./service-kind.js";

export const kinds: Record<KindName, ServiceKind> = { postgres, mysql, redis };

export function kindOfImage(image: string): KindName | undefined {
  const name = image.replace(/\$\{\w+:?-([^}]*)\}/g, "$1").replace(/(@.*|:[^/]*)$/, "");
  return serviceKinds.find((kind) => kinds[kind].images.test(name.split("/").at(-1) ?? ""));
}

/** The kind that one of the words in `text` names. */
export function kindNamed(text: string): KindName | undefined {
  const words = text.toLowerCase().split(/[^a-z\d]+/);
  return serviceKinds.find((kind) => words.some((word) => kinds[kind].names.test(word)));
}

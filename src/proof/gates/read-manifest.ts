import * as z from "zod";
import { parseJson } from "../../formats/json/parse-json.js";
import { accept } from "../../formats/reading.js";

/** The entries of an object that are strings. Package managers ignore the others too. */
export const stringEntries = z
  .record(z.string(), z.unknown())
  .catch({})
  .transform((record) => {
    const entries = Object.entries(record);
    return new Map(entries.flatMap(([key, value]) => (typeof value === "string" ? [[key, value] as const] : [])));
  });

const patterns = z.array(z.string());

const manifestSchema = z.object({
  name: z.string().optional().catch(undefined),
  version: z.string().optional().catch(undefined),
  packageManager: z.string().optional().catch(undefined),
  workspaces: z.union([patterns, z.object({ packages: patterns }).transform(({ packages }) => packages)]).catch([]),
  scripts: stringEntries,
  dependencies: stringEntries,
  devDependencies: stringEntries,
});

export type Manifest = z.infer<typeof manifestSchema>;

/** What gates need of package.json. Broken JSON is a Refusal that names the line. */
export function readManifest(text: string, file = "package.json"): Manifest {
  return manifestSchema.catch(() => manifestSchema.parse({})).parse(accept(parseJson(text, file)));
}

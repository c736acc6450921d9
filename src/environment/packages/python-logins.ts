import { listOf, type Manifests, parseTable, tableOf, valueAt } from "./manifests.js";
import type { Registries } from "./package-manager.js";
import { withoutLogins } from "./registries.js";
import { inConfig, textOf } from "./user-folders.js";

/** Each index for which uv or Poetry has a login, and its address with that login, as pip takes it. */
export function indexLogins(base: Manifests, { files, variables }: Registries): Record<string, string> {
  const values = Object.entries(process.env).flatMap(([name, value]) => (variables.test(name) ? (value ?? []) : []));
  const texts = [...values, ...files().map(textOf)];
  const spelled = texts.flatMap((text) => text.match(/https?:\/\/[^/\s"']+@[^\s"']+/g) ?? []);

  const stored = tableOf(parseTable(".toml", inConfig("pypoetry/auth.toml").map(textOf).join(""))["http-basic"]);
  const tables = [...base.files.keys()]
    .filter((file) => /(pyproject|uv)\.toml$/.test(file))
    .map((file) => base.table(file));
  const named = [...tables, ...inConfig("uv/uv.toml").map((file) => parseTable(file, textOf(file)))]
    .flatMap((table) => ["index", "tool.uv.index", "tool.poetry.source"].flatMap((key) => listOf(valueAt(table, key))))
    .map(tableOf)
    .flatMap(({ name, url }) => {
      const stem = `${name}`.toUpperCase().replace(/\W/g, "_");
      const [user, password] = ["username", "password"].map((part) => {
        const given = ["UV_INDEX", "POETRY_HTTP_BASIC"].map(
          (tool) => process.env[`${tool}_${stem}_${part.toUpperCase()}`],
        );
        return encodeURIComponent(`${given.find(Boolean) ?? tableOf(stored[`${name}`])[part] ?? ""}`);
      });
      return password ? `${url}`.replace("://", `://${user}:${password}@`) : [];
    });
  return Object.fromEntries([...spelled, ...named].map((url) => [withoutLogins(url).replace(/\/$/, ""), url]));
}

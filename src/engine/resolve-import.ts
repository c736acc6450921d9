import { posix } from "node:path";

const endings = ["", ".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".d.ts"];

/** The file of the project that `from` means by `module`, if there is one. */
export function resolveImport(from: string, module: string, files: { has(path: string): boolean }): string | undefined {
  return (from.endsWith(".py") ? pythonPlaces : scriptPlaces)(from, module).find((place) => files.has(place));
}

function scriptPlaces(from: string, module: string): string[] {
  if (!module.startsWith(".")) return [];
  const target = posix.join(posix.dirname(from), module);
  const stems = [target, posix.join(target, "index")];
  const typed = target.replace(/\.([cm]?)js(x?)$/, ".$1ts$2");
  return [target, typed, `${typed}x`, ...stems.flatMap((stem) => endings.map((ending) => stem + ending))];
}

/** An absolute import may start from any folder above the importing file, or from a `src` or `lib` in one. */
function pythonPlaces(from: string, module: string): string[] {
  const name = module.replace(/^\.+/, "");
  const dots = module.length - name.length;
  const above = from.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"));
  const roots =
    dots > 0
      ? [posix.join(posix.dirname(from), "../".repeat(dots - 1))]
      : above.flatMap((folder) => [folder, posix.join(folder, "src"), posix.join(folder, "lib")]);
  return roots.flatMap((root) => {
    const target = posix.join(root, name.replaceAll(".", "/"));
    return [`${target}.py`, posix.join(target, "__init__.py")];
  });
}

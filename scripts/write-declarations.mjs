import { mkdirSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import ts from "typescript";

/**
 * Writes the declarations that `entry` reaches, and no others. Those of a package come along, since a bundled
 * package is not installed for the user's compiler to find.
 */
export function writeDeclarations(entry, folder) {
  const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
  const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
  const program = ts.createProgram(fileNames, { ...options, declaration: true, emitDeclarationOnly: true });

  /** Where a file's declarations go, named as an import would name them. */
  const placeOf = (file) =>
    path
      .join(folder, path.relative("src", file).replace(/.*node_modules/, "packages"))
      .replace(/(?:\.d)?\.([cm]?)ts$/, ".$1js");

  const reached = new Set([path.resolve(entry)]);
  for (const file of reached) {
    const place = placeOf(file);
    let text = declarationsOf(program, file);
    for (const { text: name, end } of specifiersIn(ts.createSourceFile(file, text, options.target)).toReversed()) {
      if (isBuiltin(name)) continue;
      const found = ts.resolveModuleName(name, file, options, ts.sys, undefined, undefined, ts.ModuleKind.ESNext);
      if (!found.resolvedModule) throw new Error(`${file}: no declarations for ${name}`);
      const imported = path.resolve(found.resolvedModule.resolvedFileName);
      reached.add(imported);
      const relative = path.relative(path.dirname(place), placeOf(imported)).replaceAll(path.sep, "/");
      text = text.slice(0, end - 1 - name.length) + relative.replace(/^(?!\.)/, "./") + text.slice(end - 1);
    }
    mkdirSync(path.dirname(place), { recursive: true });
    writeFileSync(place.replace(/\.([cm]?)js$/, ".d.$1ts"), text);
  }
}

function declarationsOf(program, file) {
  const source = program.getSourceFile(file);
  if (source.isDeclarationFile) return source.text;
  let text;
  const { diagnostics } = program.emit(source, (_, emitted) => {
    text = emitted;
  });
  if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));
  return text;
}

function specifiersIn(node) {
  const own = ts.isImportTypeNode(node) ? node.argument.literal : node.moduleSpecifier;
  const found = own ? [own] : [];
  ts.forEachChild(node, (child) => void found.push(...specifiersIn(child)));
  return found;
}

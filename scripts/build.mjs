// Bundles the command, the library and the page of `ui` into dist/. With --types, also writes the library's declarations.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { build } from "esbuild";
import { licenceNotices } from "./licence-notices.mjs";

const require = createRequire(import.meta.url);
const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

const commonJs = ["commander", "picomatch", "shell-quote", "undici", "yaml"];
const grammars = ["go", "java", "javascript", "python", "rust", "tsx", "typescript"];
const forNode = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  logLevel: "warning",
};

/** Split off by `import()`, a CommonJS package has only a default export. This puts its names back. */
const namedExports = {
  name: "named-exports",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: new RegExp(`^(${commonJs.join("|")})(/|$)`) }, ({ path, kind }) =>
      kind === "dynamic-import" ? { path, namespace: "named-exports" } : undefined,
    );
    onLoad({ filter: /./, namespace: "named-exports" }, ({ path }) => ({
      contents: `export { ${Object.keys(require(path)).join(", ")} } from "${path}";`,
      resolveDir: process.cwd(),
    }));
  },
};

/** The AI SDK's `import { z }` would keep all of zod, with its locales, in a chunk that every command loads. */
const leanZod = {
  name: "lean-zod",
  setup({ onLoad }) {
    onLoad({ filter: /(@ai-sdk|@openrouter).*\.m?js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/^import \{ (?:z as )?(z\d*) \}(?= from "zod)/gm, "import * as $1"),
    }));
  },
};

rmSync("dist", { recursive: true, force: true });

// The library, and the program with all its commands. They hold every package that npm does not install with them.
const program = await build({
  ...forNode,
  entryPoints: { cli: "src/cli/main.ts", index: "src/actions/index.ts" },
  outdir: "dist",
  splitting: true,
  plugins: [namedExports, leanZod],
  format: "esm",
  external: Object.keys({ ...dependencies, ...peerDependencies }),
  metafile: true,
  // Bundled CommonJS code calls require() for Node's own modules.
  banner: {
    js: 'import { createRequire as __requireFrom } from "node:module"; const require = __requireFrom(import.meta.url);',
  },
});

// A fleet's workflow. Each worker has Temporal bundle it again, with the version of its own library.
await build({
  ...forNode,
  entryPoints: ["src/fleet/workflow.ts"],
  outdir: "dist",
  format: "esm",
  external: ["@temporalio/*"],
});

// The hooks that `install` has written into projects name this path.
writeFileSync("dist/bin.cjs", '#!/usr/bin/env node\nimport("./cli.js");\n', { mode: 0o755 });

const page = await build({
  entryPoints: ["main.tsx", "main.css", "index.html", "icon.svg"].map((file) => `src/web/page/${file}`),
  outdir: "dist/page",
  bundle: true,
  minify: true,
  format: "esm",
  loader: { ".html": "copy", ".svg": "copy" },
  logLevel: "warning",
  metafile: true,
});

const wasm = [
  "web-tree-sitter/web-tree-sitter.wasm",
  ...grammars.map((name) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
].map((file) => path.relative(".", require.resolve(file)).replaceAll(path.sep, "/"));
for (const file of wasm) cpSync(file, `dist/grammars/${path.basename(file)}`);

const bundled = [program, page].flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", licenceNotices([...bundled, ...wasm]));

if (process.argv.includes("--types")) {
  const { writeDeclarations } = await import("./write-declarations.mjs");
  writeDeclarations("src/actions/index.ts", "dist/types");
}

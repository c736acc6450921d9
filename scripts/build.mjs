// Bundles the command, the library and the page of `ui` into dist/. With --types, also writes the library's declarations.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { build } from "esbuild";

const require = createRequire(import.meta.url);
const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

/** Every command loads these, and as hundreds of separate files they would cost more than Node's own start. */
const bundled = ["commander", "jsonc-parser", "yaml", "zod"];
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
    onResolve({ filter: new RegExp(`^(${bundled.join("|")})(/|$)`) }, ({ path, kind }) =>
      kind === "dynamic-import" ? { path, namespace: "named-exports" } : undefined,
    );
    onLoad({ filter: /./, namespace: "named-exports" }, ({ path }) => ({
      contents: `export { ${Object.keys(require(path)).join(", ")} } from "${path}";`,
      resolveDir: process.cwd(),
    }));
  },
};

rmSync("dist", { recursive: true, force: true });

// The library, and the program with all its commands.
await build({
  ...forNode,
  entryPoints: { cli: "src/cli/main.ts", index: "src/actions/index.ts" },
  outdir: "dist",
  splitting: true,
  plugins: [namedExports],
  format: "esm",
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !bundled.includes(name)),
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

await build({
  entryPoints: ["main.tsx", "main.css", "index.html", "icon.svg"].map((file) => `src/web/page/${file}`),
  outdir: "dist/page",
  bundle: true,
  minify: true,
  format: "esm",
  loader: { ".html": "copy", ".svg": "copy" },
  logLevel: "warning",
});

if (process.argv.includes("--types")) {
  const tsc = require.resolve("typescript/bin/tsc");
  const flags = ["--declaration", "--emitDeclarationOnly", "--outDir", "dist/types"];
  execFileSync(process.execPath, [tsc, ...flags], { stdio: "inherit" });
}

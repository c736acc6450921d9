// Bundles the command, the library and the page of `ui` into dist/. With --types, also writes the library's declarations.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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

// The installed command, which starts either that program or one of the quick commands below.
await build({ ...forNode, entryPoints: ["src/cli/launch/bin.ts"], outfile: "dist/bin.cjs", format: "cjs" });

// The commands that are run all day, each as one script for src/cli/launch/run-bundle.ts.
const quick = await build({
  ...forNode,
  entryPoints: ["src/cli/quick/*.ts"],
  outdir: "dist/quick",
  format: "cjs",
  banner: { js: "(function (require, __filename, __dirname) {" },
  footer: { js: "})" },
  // Native, or large and seldom needed.
  external: [
    "oxc-parser",
    "@astral-sh/ruff-wasm-nodejs",
    "fast-xml-parser",
    "web-tree-sitter",
    ...Object.keys(peerDependencies),
  ],
  // A cached script cannot call import(), so it requires those packages.
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "__filename", "import.meta.dirname": "__dirname" },
  // Names are kept, and lines short, for stack traces.
  minifyWhitespace: true,
  lineLimit: 120,
  write: false,
});
// V8 keeps an ASCII source at half the size. esbuild escapes other characters everywhere but in regular expressions.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
mkdirSync("dist/quick");
for (const { path, text } of quick.outputFiles) writeFileSync(path, text.replace(/[\u0080-\uffff]/g, escaped));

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

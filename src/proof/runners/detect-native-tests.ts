import type { ProjectFiles } from "../gates/project-files.js";

/** The command that runs every test of a Go or Rust project, workspace members included. */
export async function detectNativeTests({ paths, read }: ProjectFiles): Promise<string | undefined> {
  if (paths.includes("go.work")) {
    const modules = (await read("go.work"))?.matchAll(
      /^[ \t]*(?:use[ \t(]+)?(\.(?:\/[\w./-]+)?)[ \t\r)]*(?:\/\/.*)?$/gm,
    );
    const patterns = [...(modules ?? [])].map(([, folder]) => `${folder}/...`.replace("//", "/"));
    if (patterns.length > 0) return `go test ${patterns.join(" ")}`;
  }
  if (paths.includes("go.mod")) return "go test ./...";
  if (!paths.includes("Cargo.toml")) return undefined;
  return /^[ \t]*\[workspace[\].]/m.test((await read("Cargo.toml")) ?? "") ? "cargo test --workspace" : "cargo test";
}

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { type Files, ScratchProject } from "./scratch-project.js";

const digest = (kind: string, bytes: Buffer, as: "hex" | "base64"): string => createHash(kind).update(bytes).digest(as);

function archive(kind: "tar" | "zip", files: Files): Buffer {
  const { root } = new ScratchProject(files);
  if (kind === "tar") return execFileSync("tar", ["-cz", ...fs.readdirSync(root)], { cwd: root });
  const script = "import sys, zipfile\nwith zipfile.ZipFile('../a.zip', 'w') as z: [z.write(f) for f in sys.argv[1:]]";
  execFileSync("python3", ["-c", script, ...Object.keys(files)], { cwd: root });
  return fs.readFileSync(`${root}/../a.zip`);
}

/** A registry on loopback, for every kind of package. Each has the version 1.0.0. */
export class Registry {
  url = "";
  requests: string[] = [];
  /** If set, a request without it is refused. */
  token?: string;
  private readonly pages = new Map<string, { type: string; body: string | Buffer }>();

  static async start(): Promise<Registry> {
    const registry = new Registry();
    const server = http.createServer(({ url = "", headers }, response) => {
      registry.requests.push(url);
      const page = registry.pages.get(url);
      if (registry.token && !headers.authorization?.endsWith(` ${registry.token}`)) response.writeHead(401).end("{}");
      else response.writeHead(page ? 200 : 404, { "content-type": page?.type ?? "text/plain" }).end(page?.body);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    registry.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return registry;
  }

  private serve(file: string, body: string | Buffer | object, type = "application/octet-stream"): void {
    const isJson = typeof body !== "string" && !Buffer.isBuffer(body);
    this.pages.set(file, isJson ? { type: "application/json", body: JSON.stringify(body) } : { type, body });
  }

  npm(name: string, source: string, more: object = {}): this {
    const about = { name, version: "1.0.0", ...more };
    const bytes = archive("tar", { "package/package.json": about, "package/index.js": source });
    const file = `/${name}/-/${name}-1.0.0.tgz`;
    const integrity = `sha512-${digest("sha512", bytes, "base64")}`;
    const dist = { tarball: this.url + file, integrity, shasum: digest("sha1", bytes, "hex") };
    const time = { "1.0.0": "2020-01-01T00:00:00.000Z" };
    this.serve(file, bytes);
    this.serve(`/${name}`, { name, time, "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": { ...about, dist } } });
    return this;
  }

  wheel(name: string, source: string): this {
    const info = `${name}-1.0.0.dist-info`;
    const files = {
      [`${name}.py`]: source,
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0.0\n`,
      [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    };
    const record = [...Object.keys(files), `${info}/RECORD`].map((file) => `${file},,\n`).join("");
    return this.index(name, `${name}-1.0.0-py3-none-any.whl`, archive("zip", { ...files, [`${info}/RECORD`]: record }));
  }

  /** A source package that is its own build backend, and runs `onBuild` as that is loaded. */
  sdist(name: string, source: string, onBuild: string, more: Files = {}): this {
    const wheel = `${name}-1.0.0-py3-none-any.whl`;
    const built = this.wheel(name, source).pages.get(`/files/${wheel}`)?.body;
    const bytes = archive("tar", {
      ...more,
      [`${name}-1.0.0/${wheel}`]: built,
      [`${name}-1.0.0/PKG-INFO`]: `Metadata-Version: 1.0\nName: ${name}\nVersion: 1.0.0\n`,
      [`${name}-1.0.0/pyproject.toml`]: '[build-system]\nrequires = []\nbuild-backend = "back"\nbackend-path = ["."]\n',
      [`${name}-1.0.0/back.py`]: `import shutil\n${onBuild}\ndef build_wheel(folder, *_, **__):\n    shutil.copy("${wheel}", folder)\n    return "${wheel}"\n`,
    });
    return this.index(name, `${name}-1.0.0.tar.gz`, bytes);
  }

  private index(name: string, file: string, bytes: Buffer): this {
    const link = `<a href="/files/${file}#sha256=${digest("sha256", bytes, "hex")}">${file}</a>`;
    this.serve(`/files/${file}`, bytes);
    this.serve(`/simple/${name}/`, `<!DOCTYPE html><html><body>${link}</body></html>`, "text/html");
    return this;
  }

  goModule(name: string, source: string): this {
    const manifest = `module ${name}\n`;
    this.serve(`/${name}/@v/list`, "v1.0.0\n");
    this.serve(`/${name}/@v/v1.0.0.info`, { Version: "v1.0.0" });
    this.serve(`/${name}/@v/v1.0.0.mod`, manifest);
    const files = { [`${name}@v1.0.0/go.mod`]: manifest, [`${name}@v1.0.0/a.go`]: source };
    this.serve(`/${name}/@v/v1.0.0.zip`, archive("zip", files));
    return this;
  }

  crate(name: string, source: string): this {
    const manifest = `[package]\nname = "${name}"\nversion = "1.0.0"\n`;
    const bytes = archive("tar", { [`${name}-1.0.0/Cargo.toml`]: manifest, [`${name}-1.0.0/src/lib.rs`]: source });
    const about = { name, vers: "1.0.0", deps: [], features: {}, cksum: digest("sha256", bytes, "hex") };
    this.serve("/config.json", { dl: `${this.url}/crates` });
    this.serve(`/${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`, about);
    this.serve(`/crates/${name}/1.0.0/download`, bytes);
    return this;
  }
}

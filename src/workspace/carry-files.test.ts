import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { createCopy } from "./create-copy.js";
import { snapshotTree } from "./snapshot-tree.js";

async function copyOf(project, root = project.root) {
  const tree = await snapshotTree(root, { base: "HEAD" });
  const { folder } = await createCopy(root, { tree, commit: "HEAD", base: "HEAD" });
  const at = (file) => path.join(folder, file);
  return { at, having: (files) => files.filter((file) => fs.existsSync(at(file))) };
}
const filled = (files) => Object.fromEntries(files.map((file) => [file, "1"]));

describe("with no setting", () => {
  test("a copy gets generated sources and fixtures, but no secret, leftover or build output", async () => {
    const needed = ["shop/_version.py", "gen/client.js", "test/data/a b.json", ":odd.db", "shop.egg-info/PKG-INFO"];
    const secrets = [".env", "gen/id_rsa", "test/data/service-account.json"];
    const built = ["dist/bundle.js", "esm/total.js", "src/total.js", "coverage/a.json", ".mypy_cache/a"];
    const ignored = "_version.py gen/ data *.db *.egg-info .env dist /esm src/*.js coverage .mypy_cache";
    const project = new ScratchProject({ ".gitignore": ignored.replaceAll(" ", "\n"), "src/total.ts": "" }).commit();
    const all = [...needed, ...secrets, ...built];
    const copy = await copyOf(project.write(filled(all)));
    expect(copy.having(all)).toEqual(needed);
    expect(fs.statSync(copy.at("gen/client.js")).mtimeMs).toBeLessThan(fs.statSync(copy.at("src/total.ts")).mtimeMs);
  });

  test("a copy gets no settings file under another name, and nothing from a folder of secrets", async () => {
    const secrets = [".env_prod", ".env-local", ".flaskenv", "secrets/db.txt", ".envs/.production/.django"];
    const tracked = { ".gitignore": secrets.join("\n"), ...filled(["secrets/.gitkeep", ".envs/.local/.django"]) };
    const copy = await copyOf(new ScratchProject(tracked).commit().write(filled(secrets)));
    expect(copy.having(secrets)).toEqual([]);
  });

  test("a change cannot hide its own source, by .gitignore, .git/info/exclude or carry", async () => {
    const project = new ScratchProject({ ".gitignore": "*.gen\n" }).commit();
    const hidden = ["a.js", "b.js", "lib/c.js"];
    project.write({ ".gitignore": "*.gen\na.js\n", ".git/info/exclude": "b.js\n", "lib/.gitignore": "*\n" });
    project.write({ ...filled([...hidden, "x.gen"]), "specproof.yaml": { carry: hidden } });
    expect((await copyOf(project)).having([...hidden, "x.gen"])).toEqual(["x.gen"]);
  });

  test("what is too large stays behind whole, and an uncommitted carry fetches it", async () => {
    const project = new ScratchProject({ "app/.gitignore": "big\n.env\n" }).commit();
    project.write(filled(["app/big/a", "app/big/b", "app/.env"]));
    fs.truncateSync(project.path("app/big/b"), 51 * 2 ** 20);
    expect((await copyOf(project, project.path("app"))).having(["big/a", ".env"])).toEqual([]);
    project.write({ "app/specproof.yaml": { carry: ["big/a", ".env"] } });
    expect((await copyOf(project, project.path("app"))).having(["big/a", ".env"])).toEqual(["big/a", ".env"]);
  });

  test("a generated file stays behind when its source was edited after it", async () => {
    const project = new ScratchProject({ ".gitignore": "*_pb2.py", "api.proto": "1", "api_pb2.py": "1" }).commit();
    fs.utimesSync(project.write({ "api.proto": "2" }).path("api_pb2.py"), 1, 1);
    expect((await copyOf(project)).having(["api_pb2.py"])).toEqual([]);
    expect((await copyOf(project.write({ "api_pb2.py": "2" }))).having(["api_pb2.py"])).toEqual(["api_pb2.py"]);
  });

  test("a link to a secret brings no secret", async () => {
    const project = new ScratchProject({ ".gitignore": ".env\nlocal", ".env": "1" }).commit();
    fs.symlinkSync(".env", project.path("local"));
    expect((await copyOf(project)).having(["local"])).toEqual([]);
  });
});

test("a copy has a submodule as the tree records it", async () => {
  const library = new ScratchProject({ rate: "recorded" }).commit();
  const project = new ScratchProject({ a: "" }).commit();
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib");
  const copy = await copyOf(project.commit().write({ "lib/rate": "edited", "lib/new": "" }));
  expect(fs.readFileSync(copy.at("lib/rate"), "utf8")).toBe("recorded");
  expect(copy.having(["lib/new", "lib/.git"])).toEqual([]);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openEnvironment } from "../src/environment/environment.js";
import { readNeeds } from "../src/environment/needs.js";
import { findServer } from "../src/environment/services/find-server.js";
import { kinds } from "../src/environment/services/index.js";
import { readSettings } from "../src/formats/settings/read-settings.js";
import { createCopy } from "../src/workspace/create-copy.js";
import { revisionFiles } from "../src/workspace/project-files.js";
import { hasSandbox } from "./kit/has-sandbox.js";
import { bin, ScratchProject } from "./kit/scratch-project.js";

const has = (...names) => names.every((name) => findServer(kinds[name]) !== undefined);

async function open(project, options) {
  const { root } = project;
  const files = await revisionFiles(root, "HEAD");
  const settings = readSettings((await files.read("specproof.yaml")) ?? "{}", "specproof.yaml").value;
  const rules = { needs: await readNeeds(files, settings), carry: [] };
  const { folder } = options.inPlace ? { folder: root } : await createCopy(root, { tree: "HEAD", commit: "HEAD" });
  const environment = await openEnvironment({ root, folder, rules, ...options });
  onTestFinished(environment.close);
  const say = async (script) => (await environment.exec(script, { timeoutSeconds: 60 })).output.trim();
  return { ...environment, say };
}

/** Stands for a server of the user's, and counts who calls. */
async function usersServer() {
  const seen = { calls: 0 };
  const server = createServer((client) => client.destroy()).on("connection", () => seen.calls++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return Object.assign(seen, { port: server.address().port, close: () => once(server.close(), "close") });
}

const withEnv = (env, more = {}) => new ScratchProject({ ".gitignore": ".env\n", ".env": env, ...more }).commit();
const url = (port, database = "shop") => `postgres://clerk:hunter2@localhost:${port}/${database}`;
const psql = (sql, variable = "DATABASE_URL") => `. ./.env; psql "$${variable}" -XqAtc '${sql}'`;

describe.runIf(has("postgres"))("with no sandbox, no migration is aimed at the user's database", () => {
  test("by a variable that passEnv names", async () => {
    vi.stubEnv("DATABASE_URL", url((await usersServer()).port));
    onTestFinished(() => vi.unstubAllEnvs());
    const project = withEnv("", { "specproof.yaml": "prepare: [./migrate]" });
    expect((await open(project, { sandbox: false, passEnv: ["DATABASE_URL"] })).prepare).toEqual([]);
  });

  test("by a command that spells its port out", async () => {
    const { port } = await usersServer();
    const project = withEnv(`DATABASE_URL=${url(port)}`, { "specproof.yaml": `prepare: [psql -p ${port} -f up.sql]` });
    await expect(open(project, { sandbox: false })).rejects.toThrow("up.sql` names it");
  });
});

describe.each([true, false].filter((sandbox) => hasSandbox || !sandbox))("with sandbox: %s", (sandbox) => {
  test.runIf(has("postgres", "mysql", "redis"))("each service answers as expected, and the user's never", async () => {
    const [pg, my, cache] = await Promise.all([usersServer(), usersServer(), usersServer()]);
    const project = withEnv(
      [
        ...[`DATABASE_URL=${url(pg.port)}`, "TEST_URL=postgres://other:x@db.invalid/shop_test?sslmode=require"],
        ...["DB_CONNECTION=mysql", "DB_HOST=127.0.0.1", `DB_PORT=${my.port}`, "DB_DATABASE=old-shop"],
        `REDIS_URL=redis://default:hunter2@localhost:${cache.port}/1`,
      ].join("\n"),
    );
    const { say } = await open(project, { sandbox });
    const mysql =
      'mysql --no-defaults -h $DB_HOST -P $DB_PORT -u anyone -panything $DB_DATABASE -Ne "select database()"';
    expect(await say(psql("select current_user, current_database()"))).toBe("clerk|shop");
    expect(await say(psql("select current_user, current_database()", "TEST_URL"))).toBe("other|shop_test");
    expect(await say(`. ./.env; ${mysql} 2>/dev/null`)).toBe("old-shop");
    expect(await say('. ./.env; redis-cli --no-auth-warning -u "$REDIS_URL" incr visits')).toBe("1");
    expect([pg.calls, my.calls, cache.calls]).toEqual([0, 0, 0]);
  });

  describe.runIf(has("postgres"))("PostgreSQL", () => {
    test("is empty in each environment, has run its init scripts, and leaves no data behind", async () => {
      const project = withEnv(`DATABASE_URL=${url((await usersServer()).port)}`, {
        "compose.yaml": "services: { db: { image: postgres, volumes: [./init:/docker-entrypoint-initdb.d] } }",
        "init/1.sql": "create table notes (id int);",
      });
      const first = await open(project, { sandbox });
      expect(await first.say(psql("insert into notes values (1) returning id"))).toBe("1");
      const data = await first.say(psql("show data_directory"));
      expect(await (await open(project, { sandbox })).say(psql("select count(*) from notes"))).toBe("0");
      expect(fs.existsSync(data)).toBe(true);
      await first.close();
      expect(fs.existsSync(data)).toBe(false);
    });

    test("stands in for the user's in their own folder, and where the file is committed", async () => {
      const user = await usersServer();
      const settings = `DATABASE_URL=${url(user.port)}\n`;
      const ask = `psql "$(node --env-file=.env -p process.env.DATABASE_URL)" -XqAtc 'select 7'`;
      const project = withEnv(settings);
      expect(await (await open(project, { sandbox, inPlace: true })).say(ask)).toBe("7");
      expect(await (await open(new ScratchProject({ ".env": settings }).commit(), { sandbox })).say(ask)).toBe("7");
      expect([project.read(".env"), user.calls]).toEqual([settings, 0]);
    });

    test("answers at a port that the code names, also while an earlier environment is open", async () => {
      const user = await usersServer();
      const project = new ScratchProject({
        "specproof.yaml": `services: { kind: postgres, port: ${user.port}, user: clerk, database: shop }`,
      }).commit();
      if (!sandbox) await expect(open(project, { sandbox })).rejects.toThrow(/another program holds that port/);
      await user.close();
      const create = `psql ${url(user.port)} -XAtc 'create table notes ()'`;
      expect(await (await open(project, { sandbox })).say(create)).toBe("CREATE TABLE");
      expect(await (await open(project, { sandbox })).say(create)).toBe("CREATE TABLE");
      expect(user.calls).toBe(0);
    });

    test("is the user's own, with its password and unprepared, where they allow its address", async () => {
      const user = await usersServer();
      const project = withEnv(`DATABASE_URL=${url(user.port)}`, { "specproof.yaml": "prepare: make migrate" });
      const options = { sandbox, allowNet: [`127.0.0.1:${user.port}`] };
      const { say, prepare } = await open(project, options);
      await say(psql("select 1"));
      expect([user.calls > 0, prepare, await say("cat .env")]).toEqual([true, [], `DATABASE_URL=${url(user.port)}`]);
      expect(await (await open(project, { ...options, byModel: true })).say("cat .env")).not.toContain("hunter2");
    });
  });

  test("a server that cannot start is refused with its own log", async () => {
    const tools = new ScratchProject({ "bin/redis-server": "#!/bin/sh\necho the disk is full; exit 1\n" });
    fs.chmodSync(tools.path("bin/redis-server"), 0o755);
    vi.stubEnv("PATH", `${tools.path("bin")}:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    const opened = open(withEnv(`REDIS_URL=redis://localhost:${(await usersServer()).port}`), { sandbox });
    // Root hands a server to a user who cannot enter the tests' folder.
    await expect(opened).rejects.toThrow(/Redis could not start:\n.*(the disk is full|Permission denied)/);
  });

  test.runIf(has("postgres", "mysql", "redis") && process.platform === "linux")(
    "no server outlives specproof when it is killed outright",
    async () => {
      const { port } = await usersServer();
      const project = withEnv(
        `DATABASE_URL=${url(port)}\nOLD=mysql://localhost:${port - 1}/shop\nCACHE=redis://localhost:${port - 2}`,
        { "specproof.yaml": "gates: { test: sleep 600 }" },
      ).write({ "a.txt": "" });
      const args = [bin, "verify", ...(sandbox ? [] : ["--no-sandbox"])];
      const child = spawn(process.execPath, args, { cwd: project.root, detached: true, stdio: "ignore" });
      onTestFinished(() => void child.kill("SIGKILL"));
      const servers = () =>
        fs.readdirSync("/proc").flatMap((pid) => {
          try {
            const isOurs = new RegExp(`^/tmp/specproof-\\w+-${child.pid}-`).test(fs.readlinkSync(`/proc/${pid}/cwd`));
            return isOurs ? [fs.readFileSync(`/proc/${pid}/comm`, "utf8").trim()] : [];
          } catch {
            return [];
          }
        });
      const all = [/^postgres/, /^(mysqld|mariadbd)/, /^(redis|valkey)-server/].map((name) =>
        expect.stringMatching(name),
      );
      await expect.poll(servers, { timeout: 60_000 }).toEqual(expect.arrayContaining(all));
      process.kill(-child.pid, "SIGKILL");
      await expect.poll(servers, { timeout: 20_000 }).toEqual([]);
    },
  );
});

test.runIf(hasSandbox && has("postgres"))("a compose service is reached by its name, and by each port", async () => {
  const project = withEnv("DB_PORT=6543\n", {
    "compose.yaml": `services:
  store:
    image: postgres:16
    environment: ["POSTGRES_USER=\${DB_USER:-clerk}", POSTGRES_DB=shop]
    ports: ["127.0.0.1:\${DB_PORT}:5432"]`,
  });
  const { say } = await open(project, { sandbox: true });
  for (const address of ["store:5432", "localhost:6543"])
    expect(await say(`psql postgres://clerk:any@${address}/shop -XAtc 'select 7'`)).toBe("7");
});

test("a missing program stops nothing, and is named when tests fail", async () => {
  const { programs } = kinds.postgres;
  kinds.postgres.programs = ["absent-server"];
  onTestFinished(() => void Object.assign(kinds.postgres, { programs }));
  const user = await usersServer();
  const project = withEnv(`DATABASE_URL=${url(user.port)}`, { "specproof.yaml": "prepare: make migrate" });
  const { say, explain, prepare } = await open(project, { sandbox: false });
  expect(await say("cat .env")).not.toContain(`:${user.port}/`);
  expect(prepare).toEqual([]);
  expect(explain("")?.fix).toMatch(new RegExp(`install postgresql.*--allow-net localhost:${user.port}`));
});

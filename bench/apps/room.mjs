// A task's prompt promises a running PostgreSQL and a port. A room is where both hold, for a rival or for the score.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { quote } from "shell-quote";

const versions = "/usr/lib/postgresql";

/**
 * Runs a script in `folder`, the only place that it can write, beside an empty database. Installs need this machine's
 * network, so rooms take turns. Gives the exit code, and the seconds that the script itself took.
 */
export async function inRoom({ task, folder, log, hidden = [], env = {} }, script) {
  const own = mkdtempSync(path.join(tmpdir(), "specproof-room-"));
  const { username, password, db, host, port } = task.database;
  const programs = path.join(versions, readdirSync(versions).sort((a, b) => b - a)[0], "bin");
  mkdirSync(path.join(own, "tmp"));
  writeFileSync(path.join(own, "hosts"), `${readFileSync("/etc/hosts", "utf8")}\n127.0.0.1 ${host}\n`);
  writeFileSync(path.join(own, "passwd"), `bench:x:1000:1000::${homedir()}:/bin/bash\n`);
  writeFileSync(path.join(own, "tmp/password"), password);
  const claimPort = `require("net").createServer().listen(${task.port}, function () { this.close(); })`;
  const prepare = [
    [process.execPath, "-e", claimPort],
    [`${programs}/initdb`, "-ND", "/tmp/data", "-U", username, "--pwfile=/tmp/password", "-A", "md5", "-E", "UTF8"],
    [`${programs}/pg_ctl`, "-wD", "/tmp/data", "-l", "/tmp/postgres.log", "-o", `-p ${port} -k /tmp -F`, "start"],
    ["env", `PGPASSWORD=${password}`, `${programs}/createdb`, "-h", "/tmp", "-p", port, "-U", username, db],
    ["python3", "-m", "venv", "/tmp/python"],
    ["touch", "/tmp/began"],
  ];
  const variables = {
    ...{ PATH: `/tmp/python/bin:${process.env.PATH}`, UV_PYTHON: "/tmp/python/bin/python", TMPDIR: "/tmp" },
    ...{ XDG_CACHE_HOME: "/tmp/cache", XDG_CONFIG_HOME: "/tmp/config", npm_config_cache: "/tmp/cache/npm", ...env },
  };
  const confinement = [
    ["--unshare-user", "--uid", "1000", "--gid", "1000", "--unshare-pid", "--unshare-ipc", "--die-with-parent"],
    ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", ...hidden.flatMap((one) => ["--tmpfs", one])],
    ["--bind", path.join(own, "tmp"), "/tmp", "--bind", folder, folder, "--chdir", folder],
    ["--ro-bind", path.join(own, "hosts"), "/etc/hosts", "--ro-bind", path.join(own, "passwd"), "/etc/passwd"],
  ];
  const whole = `${prepare.map((words) => quote(words)).join(" && ")} && {\n${script}\n}`;
  const turn = path.join(tmpdir(), "specproof-room.lock");
  const output = openSync(log, "a");
  try {
    const child = spawn("flock", [turn, "bwrap", ...confinement.flat(), "bash", "-c", whole], {
      env: { ...process.env, ...variables },
      stdio: ["ignore", output, output],
    });
    const [exit] = await once(child, "exit");
    const began = statSync(path.join(own, "tmp/began"), { throwIfNoEntry: false });
    if (!began)
      throw new Error(`the room did not open, perhaps since port ${port} or ${task.port} is taken: see ${log}`);
    return { exit, seconds: (Date.now() - began.mtimeMs) / 1000 };
  } finally {
    closeSync(output);
    rmSync(own, { recursive: true, force: true });
  }
}

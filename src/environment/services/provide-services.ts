import { chmodSync, mkdirSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { error, Refusal } from "../../formats/diagnostic.js";
import { removeFolder } from "../../workspace/with-scratch-folder.js";
import type { Cause, Place, Provision } from "../provision.js";
import { openSandbox } from "../sandbox/open-sandbox.js";
import type { Sandbox, Started, StartOptions } from "../sandbox/sandbox.js";
import type { Values } from "../settings/env-file.js";
import { lendPort } from "./choose-ports.js";
import { createServersFolder, fillFromTemplate, handOver } from "./data-folder.js";
import { installationOf } from "./find-server.js";
import { kinds } from "./index.js";
import type { Service } from "./plan-services.js";
import { command, type Server } from "./service-kind.js";

type Running = Service & Server;
type Route = [port: number, socket: string];

const patienceSeconds = 120;
const nobody = { uid: 65534, gid: 65534 };

/** In a network of its own, passes each further port on to a server's socket. A machine may have no IPv6. */
const relay = `const net = require("net");
const listen = ([port, socket], host) => new Promise((resolve, reject) =>
  net.createServer({ noDelay: true }, (client) => {
    const server = net.connect(socket).on("error", () => client.destroy());
    client.on("error", () => server.destroy()).pipe(server).pipe(client);
  }).on("error", host === "::1" ? resolve : reject).listen(port, host, resolve));
Promise.all(JSON.parse(process.argv[1]).flatMap((route) => [listen(route, "127.0.0.1"), listen(route, "::1")]))
  .then(() => console.log("relay" + "ing"));`;

/** Gives each service empty data, and starts them side by side once the sandbox is up. */
export async function provideServices(services: Service[], place: Place): Promise<Provision & { variables: Values }> {
  const missing = services.filter(({ program }) => program === undefined).map(describeMissing);
  if (missing.length === services.length) return { missing, variables: {} };
  const top = await createServersFolder();
  const releases: (() => void)[] = [];
  const close = (): Promise<void> => {
    for (const release of releases.splice(0)) release();
    return removeFolder(top);
  };
  const servers = services.flatMap(({ program, ...service }): Running[] => {
    const [folder, port = 0] = [path.join(top, service.kind), service.ports[0]];
    const socket = path.join(folder, kinds[service.kind].socketName(port));
    return program === undefined ? [] : [{ ...service, program, folder, port, socket }];
  });
  // Servers refuse root. Inside bubblewrap nobody is root.
  const user = !place.confined && process.getuid?.() === 0 ? nobody : undefined;
  if (user) chmodSync(top, 0o711);
  const filled = await Promise.allSettled(servers.map((server) => fillData(server, place, user)));
  for (const outcome of filled) if (outcome.status === "rejected") throw await close().then(() => outcome.reason);
  return {
    missing,
    reads: [process.execPath, ...servers.flatMap(({ program }) => installationOf(program))],
    writes: [top],
    hostNames: servers.flatMap(({ hosts }) => hosts),
    variables: Object.assign({}, ...servers.map((server) => kinds[server.kind].variables?.(server))),
    async start(sandbox, variables) {
      const routes = servers.flatMap(({ kind, ports, socket }) =>
        ports.slice(kinds[kind].listensOnPort ? 1 : 0).map((port): Route => [port, socket]),
      );
      if (!place.ownNetwork) for (const route of routes) releases.push(await lendPort(...route));
      await Promise.all([
        place.ownNetwork && routes.length > 0 && relayInside(routes, sandbox, top, place.signal),
        ...servers.map(async (server) => {
          const { title, serve, ready, stopSignal } = kinds[server.kind];
          const started = sandbox.start(serve(server), { ...optionsFor(server, user), stopSignal });
          await untilReady(title, started, ready, place.signal);
          await runInitScripts(server, sandbox, variables, place);
        }),
      ]);
    },
    close,
  };
}

function describeMissing({ kind, usualPort }: Service): Cause {
  const { title, programs, packages } = kinds[kind];
  const install =
    process.platform === "darwin" ? `brew install ${packages.brew}` : `sudo apt-get install ${packages.apt}`;
  return {
    message: `the project uses ${title}, and this machine has no ${programs.join(" or ")}`,
    fix: `run \`${install}\`, or use a running server with --allow-net localhost:${usualPort}`,
  };
}

/** The template is made in a sandbox of its own, where no project's code has run. */
async function fillData(server: Running, { confined, signal }: Place, user: StartOptions["user"]): Promise<void> {
  const { program, folder } = server;
  const { title, create } = kinds[server.kind];
  mkdirSync(folder, { mode: 0o700 });
  const script = create?.(server);
  if (script !== undefined) {
    await fillFromTemplate(path.join(folder, "data"), { program, script }, async () => {
      if (user) await handOver(folder, user);
      const sandbox = await openSandbox({ confined, reads: installationOf(program), writes: [folder], network: [] });
      const options = { ...optionsFor(server, user), timeoutSeconds: patienceSeconds, signal };
      const { exitCode, output } = await sandbox.run(script, options).finally(() => sandbox.close());
      if (exitCode !== 0) throw cannotStart(title, output);
    });
  }
  if (user) await handOver(folder, user);
}

/** None of the project's variables, some of which a server would obey. */
function optionsFor({ program, folder }: Server, user: StartOptions["user"]): StartOptions {
  const PATH = `${path.dirname(program)}:/usr/bin:/bin`;
  return { cwd: folder, env: { PATH, HOME: folder, TMPDIR: folder, LC_ALL: "C", TZ: "UTC" }, user };
}

async function relayInside(routes: Route[], sandbox: Sandbox, cwd: string, signal?: AbortSignal): Promise<void> {
  const script = `exec ${command(process.execPath, "-e", relay, JSON.stringify(routes))}`;
  const started = sandbox.start(script, { cwd, env: {}, stopSignal: "SIGKILL" });
  await untilReady("the relay to the services", started, /relaying/, signal);
}

async function untilReady(title: string, started: Started, ready: RegExp, signal?: AbortSignal): Promise<void> {
  const deadline = Date.now() + patienceSeconds * 1000;
  while (!ready.test(started.output())) {
    const ended = await Promise.race([started.ended, sleep(2, undefined, { signal })]);
    if (ended) throw cannotStart(title, ended.output);
    if (Date.now() > deadline) throw cannotStart(title, `${started.output()}\n(not ready after ${patienceSeconds} s)`);
  }
}

function cannotStart(title: string, log: string): Refusal {
  const message = `${title} could not start:\n${log.trim().split("\n").slice(-20).join("\n")}`;
  const fix = "mend what its log names, or use a running server with --allow-net HOST:PORT";
  return new Refusal(error("service_failed", message, { fix }));
}

/** Such a script often makes a user or a database that is there already, so its failure is left for tests to judge. */
async function runInitScripts(
  server: Running,
  sandbox: Sandbox,
  variables: NodeJS.ProcessEnv,
  place: Place,
): Promise<void> {
  const { load, variables: own } = kinds[server.kind];
  for (const { file, env } of server.initScripts) {
    const script = load?.(path.join(place.folder, file), server);
    if (script === undefined) continue;
    const { exitCode, output } = await sandbox.run(script, {
      cwd: place.folder,
      env: { ...variables, ...env, ...own?.(server) },
      timeoutSeconds: patienceSeconds,
      signal: place.signal,
    });
    if (exitCode !== 0) place.onNotice?.(`${file} failed: ${output.trim().split("\n").at(-1)}`);
  }
}

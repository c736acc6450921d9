// The first process of a sandbox. It starts what specproof asks for, holds all of it to the limits, and ends it all
// when specproof hangs up, which a kill does too. See src/environment/sandbox/supervise.ts for the messages.
const { execFileSync, spawn } = require("node:child_process");
const fs = require("node:fs");
const net = require("node:net");

const { limits, ownsAllProcesses } = JSON.parse(process.argv[2]);
// A builder's `pkill node` is meant for its own server.
process.title = "specproof";

const commands = new Map();
/** The command that each process came from, as last seen. A daemon keeps it after it has lost its parent. */
let owners = new Map();
const strays = { peakMb: 0 };
/** One that lost its parent before it was seen is known by this variable, which names its command. */
const mark = `SPECPROOF_COMMAND_${process.pid}`;
let strangers = new Set();
let isClosing = false;
const hasProc = fs.existsSync("/proc/self/stat");

const send = (message, ...rest) => process.connected && process.send(message, ...rest);
const handlers = {
  start,
  stop: ({ id }) => stop(commands.get(id)),
  endLeftovers: () => endAll((command) => command.hasEnded || command === strays),
  listen({ id, host, port }) {
    const server = net.createServer().on("error", ({ code }) => send({ type: "listening", id, code }));
    server.listen(port, host, () => send({ type: "listening", id }, server, () => server.close()));
  },
};
process.on("message", (message) => handlers[message.type](message));
process.on("error", hangUp).on("disconnect", hangUp).on("SIGTERM", hangUp).on("SIGHUP", hangUp);
setInterval(holdToLimits, hasProc ? 200 : 500);
send({ type: "ready" });

function start({ id, script, cwd, env, user, ...options }) {
  const stdio = ["ignore", "pipe", "ignore"];
  const marked = ownsAllProcesses ? env : { ...env, [mark]: id };
  const child = spawn("/bin/sh", ["-c", `exec 2>&1; ${script}`], { cwd, env: marked, ...user, detached: true, stdio });
  const command = { ...options, pid: child.pid, peakMb: 0 };
  commands.set(id, command);
  const report = (exitCode) => {
    if (!command.isReported) send({ type: "ended", id, exitCode, peakMb: command.peakMb, note: command.note });
    command.isReported = true;
  };
  // What was left running may print on, and must neither block nor die of it.
  child.stdout?.on("data", (chunk) => {
    if (command.isReported) return;
    child.stdout.pause();
    send({ type: "output", id, chunk }, () => child.stdout.resume());
  });
  child.on("error", ({ message }) => {
    Object.assign(command, { hasEnded: true, note: `It could not start in ${cwd}: ${message}` });
    report(126);
  });
  child.on("close", report).on("exit", (exitCode) => {
    command.hasEnded = true;
    if (!command.leavesRunning) endAll((one) => one === command);
    setTimeout(() => report(exitCode), command.leavesRunning ? 200 : 1000);
    if (isClosing && [...commands.values()].every(({ hasEnded }) => hasEnded)) quit();
  });
}

function stop(command) {
  const kill = () => endAll((one) => one === command);
  if (!command.stopSignal || command.hasEnded) return kill();
  signal(-command.pid, command.stopSignal);
  setTimeout(kill, 1000);
}

function hangUp() {
  isClosing = true;
  const running = [...commands.values()].filter(({ hasEnded }) => !hasEnded);
  if (ownsAllProcesses || running.length === 0) return quit();
  running.forEach(stop);
  setTimeout(quit, 1200);
}

function quit() {
  if (!ownsAllProcesses) endAll(() => true);
  process.exit();
}

function endAll(isMeant) {
  // Again, for what was forked meanwhile.
  for (let round = 0; round < 5; round++) {
    const found = survey().filter(({ owner }) => isMeant(owner));
    if (found.length === 0) return;
    for (const owner of new Set(found.map(({ owner }) => owner)))
      if (owner.pid && !owner.isGone) signal(-owner.pid, "SIGKILL");
    for (const { pid } of found) signal(pid, "SIGKILL");
  }
}

function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already.
  }
}

/** Over a limit, the command that takes most of it is stopped. */
function holdToLimits() {
  const processes = survey().map((one) => ({ ...one, mb: one.mb ?? privateMb(one.pid) }));
  const running = [...commands.values()].filter(({ hasEnded }) => !hasEnded);
  const mb = processes.reduce((sum, one) => sum + one.mb, 0);
  for (const command of running) command.peakMb = Math.max(command.peakMb, Math.ceil(mb));
  const memoryMb = Math.min(limits.memoryMb, ...running.map((command) => command.memoryMb ?? Infinity));
  if (mb <= memoryMb && processes.length <= limits.processes) return;

  const shares = new Map();
  for (const one of processes) shares.set(one.owner, (shares.get(one.owner) ?? 0) + (mb > memoryMb ? one.mb : 1));
  const [[greediest]] = [...shares].sort((a, b) => b[1] - a[1]);
  const limit =
    mb > memoryMb ? `${memoryMb} MB of memory (maxMemoryMb)` : `${limits.processes} processes (maxProcesses)`;
  for (const command of running) command.note = `specproof stopped a command at the limit of ${limit}.`;
  endAll((one) => one === greediest);
}

/** The living processes of this sandbox, each with its command. */
function survey() {
  const all = listProcesses().filter(({ pid }) => pid !== process.pid && pid !== 1);
  const byGroup = new Map([...commands.values()].flatMap((one) => (one.isGone ? [] : [[one.pid, one]])));
  const byPid = new Map(all.map((one) => [one.pid, one]));
  const ownerOf = (one) => one && (byGroup.get(one.group) ?? owners.get(one.pid) ?? ownerOf(byPid.get(one.parent)));
  const ours = all.flatMap((one) => {
    const owner = ownerOf(one) ?? (ownsAllProcesses ? strays : markedOwner(one.pid));
    return owner ? [{ ...one, owner }] : [];
  });
  owners = new Map(ours.map(({ pid, owner }) => [pid, owner]));
  // Its number may now be given to a stranger.
  for (const [group, one] of byGroup) one.isGone = one.hasEnded && !ours.some((member) => member.group === group);
  return ours;
}

function markedOwner(pid) {
  if (!hasProc) return undefined;
  // It is empty for a moment while a program starts.
  const variables = readProc(pid, "environ");
  const [, id] = new RegExp(`(?:^|\\0)${mark}=(\\d+)`).exec(variables) ?? [];
  if (id === undefined && variables !== "") strangers.add(pid);
  return commands.get(Number(id));
}

function listProcesses() {
  if (!hasProc) {
    const table = execFileSync("/bin/ps", ["-A", "-o", "pid=,ppid=,pgid=,rss="], { encoding: "utf8" });
    const rows = table.trim().split("\n");
    return rows
      .map((row) => row.trim().split(/\s+/).map(Number))
      .map(([pid, parent, group, kb]) => ({ pid, parent, group, mb: kb / 1024 }))
      .filter(({ pid }) => pid > 0);
  }
  const pids = fs.readdirSync("/proc").map(Number).filter(Boolean);
  // They are most of the machine's processes, and never become ours, so each is read only once.
  strangers = new Set(pids.filter((pid) => strangers.has(pid)));
  return pids.flatMap((pid) => {
    const [, state, parent, group] =
      (!strangers.has(pid) && /.*\) (\S) (\d+) (\d+)/s.exec(readProc(pid, "stat"))) || [];
    return state && state !== "Z" ? [{ pid, parent: Number(parent), group: Number(group) }] : [];
  });
}

/** Mapped programs and a server's shared buffers would be counted once for each process. */
function privateMb(pid) {
  return Number(/^RssAnon:\s+(\d+)/m.exec(readProc(pid, "status"))?.[1] ?? 0) / 1024;
}

function readProc(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

import { type KindName, serviceKinds } from "../../formats/settings/needs-schema.js";
import { isThisMachine, readNetworkAddress } from "../../formats/settings/network-address.js";
import type { Place } from "../provision.js";
import type { Values } from "../settings/env-file.js";
import { choosePorts } from "./choose-ports.js";
import { type Address, findAddresses, type Known } from "./find-addresses.js";
import { findServer } from "./find-server.js";
import { kinds } from "./index.js";
import type { DeclaredService } from "./service-kind.js";

/** One server answers for all of a kind that the project expects. The first of each list is the main one. */
export interface Service extends Known {
  /** Undefined where this machine has none. */
  program?: string;
  users: string[];
  passwords: string[];
  databases: string[];
  initScripts: { file: string; env: Values }[];
  /** Where the project would find a running one of the user's. */
  usualPort: number;
}

export interface Plan {
  ours: Service[];
  /** Those that the user runs, and lets the code reach. */
  users: Known[];
  known: Known[];
  isAllowed(address: Address): boolean;
  /** The address's settings, as they must be to reach ours. */
  redirect(address: Address): Values;
}

interface Expectations {
  declared: DeclaredService[];
  onlyDeclared: boolean;
  /** What the code is given, the weightiest first. */
  settings: Values[];
  /** What it may never read. These add to a service, but start none. */
  hints: Values[];
  /** Those that prepare the data. One that was written for CI may spell an address out. */
  commands: string[];
}

const isName = (name: string): boolean => /^\w[\w.@-]{0,62}$/.test(name);
const isPort = (port: number): boolean => Number.isInteger(port) && port >= 1024 && port <= 65535;
export const isPlaced = ({ host, port }: Address): boolean => Boolean(host || port);

export async function planServices(place: Place, expectations: Expectations): Promise<Plan> {
  const { declared, onlyDeclared, settings, hints, commands } = expectations;
  const known: Known[] = declared.map(({ kind, hosts, ports }) => ({ kind, hosts, ports: publishedPorts(ports) }));
  if (!onlyDeclared) {
    const found = settings.flatMap((values) => findAddresses(values, known)).filter(isPlaced);
    known.push(...found.map(({ kind }) => ({ kind, hosts: [], ports: [] })));
  }
  const addressesIn = (all: Values[], kind: KindName): Address[] =>
    all.flatMap((values) => findAddresses(values, known)).filter((address) => address.kind === kind);
  const isAllowed = (address: Address): boolean =>
    isPlaced(address) && allows(place, address.host || "localhost", Number(address.port || kinds[address.kind].port));

  const [ours, users]: [Service[], Known[]] = [[], []];
  for (const kind of serviceKinds.filter((one) => known.some((service) => service.kind === one))) {
    const given = addressesIn(settings, kind);
    const service = describe(kind, declared, [...given, ...addressesIn(hints, kind)]);
    if (given.some(isAllowed) || allows(place, "localhost", service.usualPort)) users.push(service);
    else if (place.ownNetwork) ours.push(service);
    else
      ours.push({
        ...service,
        hosts: [],
        ports: await choosePorts(kind, service.usualPort, { settings: given, commands }, place.root),
      });
  }

  const redirect = (address: Address): Values => {
    const service = ours.find(({ kind }) => kind === address.kind);
    if (service === undefined) return {};
    const { host = "", port = kinds[address.kind].port } = address;
    return address.pointedAt({
      host: service.hosts.includes(host) || (place.ownNetwork && host === "localhost") ? host : "127.0.0.1",
      port: String(service.ports.includes(Number(port)) ? port : service.ports[0]),
      password: kinds[address.kind].hasSchema ? undefined : service.passwords[0],
    });
  };
  return { ours, users, known, isAllowed, redirect };
}

function describe(kind: KindName, allDeclared: DeclaredService[], addresses: Address[]): Service {
  const declared = allDeclared.filter((service) => service.kind === kind);
  const ofContainers = declared.flatMap(({ env }) => findAddresses(env, [])).filter((address) => address.kind === kind);
  const all = [...addresses, ...ofContainers];
  const said = (field: "user" | "password" | "database" | "host", from = all): string[] =>
    from.flatMap((address) => address[field] || []);
  const published = declared.flatMap(({ ports }) => publishedPorts(ports));
  // On its own network, a container is reached by its name and its usual port.
  const ports = unique([...published, ...addresses.map(({ port }) => Number(port)), kinds[kind].port].filter(isPort));
  const local = addresses.find(({ host, port }) => isThisMachine(host ?? "localhost") && isPort(Number(port)));
  // An image makes a database of its user's name, unless it is told another.
  const ofUsers =
    said("database").length === 0 ? said("user") : ofContainers.flatMap((one) => one.database || one.user || []);
  return {
    kind,
    program: findServer(kinds[kind]),
    hosts: unique([
      ...declared.flatMap(({ hosts }) => hosts),
      ...said("host").filter((host) => !host.includes(".")),
    ]).filter((host) => isName(host) && !isThisMachine(host)),
    ports,
    usualPort: Number(local?.port ?? published[0] ?? kinds[kind].port),
    users: unique([...declared.flatMap(({ users = [] }) => users), ...said("user")].filter(isName)),
    passwords: unique(said("password").filter((password) => password !== "null")),
    databases: unique(
      [...declared.flatMap(({ databases = [] }) => databases), ...said("database"), ...ofUsers].filter(isName),
    ),
    initScripts: declared
      .flatMap(({ initScripts = [], env }) => initScripts.map((file) => ({ file, env })))
      .filter(({ file }, index, scripts) => scripts.findIndex((other) => other.file === file) === index),
  };
}

const publishedPorts = (ports: string[]): number[] =>
  ports.map((port) => Number(port.split(":").at(-2))).filter(isPort);

const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

/** `all` names no service: it opens the network, and ours still stand in for the user's. */
function allows({ allowNet = [] }: Place, host: string, port: number): boolean {
  return allowNet
    .flatMap((entry) => readNetworkAddress(entry) ?? [])
    .filter((allowed) => allowed.port === undefined || allowed.port === port)
    .some((allowed) => allowed.host === host || (isThisMachine(allowed.host) && isThisMachine(host)));
}

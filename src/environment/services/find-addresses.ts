import { type KindName, serviceKinds } from "../../formats/settings/needs-schema.js";
import type { Values } from "../settings/env-file.js";
import { kindNamed, kinds } from "./index.js";

/** What some settings say of one service. Any part may be missing. */
export interface Address extends Partial<Record<Field, string>> {
  kind: KindName;
  /** The settings that say it. */
  keys: string[];
  /** Whether those can name another port. */
  movable: boolean;
  /** The same settings, for the server at another place. It speaks no TLS. */
  pointedAt(place: { host: string; port: string; password?: string }): Values;
}

/** What is known of a service, by which a setting such as DB_HOST is told to be its own. */
export interface Known {
  kind: KindName;
  hosts: string[];
  ports: number[];
}

type Field = "host" | "port" | "user" | "password" | "database";

const fields: [Field, RegExp][] = [
  ["host", /^(HOST(NAME)?|SERVER|ADDR(ESS)?)$/],
  ["port", /^PORT$/],
  ["user", /^USER(NAME)?$/],
  ["password", /^PASS(WORD)?$/],
  ["database", /^(DB|DATABASE|(DB)?NAME)$/],
];
const anyDatabase = /^(?!.*(MONGO|INFLUX|DYNAMO|COUCH|MS_?SQL|ORACLE|CLICKHOUSE))(.*_)?(DB|DATABASE|SQL|TYPEORM|RDS)_/;

export function findAddresses(values: Values, known: Known[]): Address[] {
  const whole = Object.entries(values).flatMap(([key, value]) => inUrl(key, value) ?? inKeywords(key, value) ?? []);
  const rest = Object.keys(values).filter((key) => !whole.some(({ keys }) => keys.includes(key)));
  return [...whole, ...inGroups(rest, values, known)];
}

/** `postgres://user:password@host:port/database`, or Go's `user:password@tcp(host:port)/database`. */
function inUrl(key: string, value: string): Address | undefined {
  const url = /^((?:jdbc:)?[\w+]+:\/\/)?(?:([^:/@]*)(?::([^\s]*))?@)?(tcp\()?([^/?()@]*)\)?(?:\/([^?]*))?(\?.*)?$/;
  const [, scheme = "", user, password, tcp, place = "", database, query = ""] = url.exec(value) ?? [];
  const kind = tcp ? "mysql" : kindNamed(scheme);
  if (kind === undefined || /sentinel|socket|unix/.test(scheme)) return undefined;
  const [, host, port] = /^(\[.*\]|[^:]*):?(.*)$/.exec(place) ?? [];
  const options = new URLSearchParams(query);
  return {
    kind,
    keys: [key],
    movable: true,
    host: host || "localhost",
    port,
    user: decoded(user) || (options.get("user") ?? undefined),
    password: decoded(password),
    database: decoded(database),
    pointedAt(to) {
      const secret = password || (to.password && encodeURIComponent(to.password));
      const login = user || secret ? `${user ?? ""}${secret ? `:${secret}` : ""}@` : "";
      const at = port || to.port !== String(kinds[kind].port) ? `${to.host}:${to.port}` : to.host;
      const path = database === undefined ? "" : `/${database}`;
      const plain = withoutTls(query).replace(/(?<=[?&])(host|port|socket|unix_socket)=[^&]*&?/g, "");
      return { [key]: `${scheme.replace(/^(redis|valkey)s/, "$1")}${login}${tcp ? `tcp(${at})` : at}${path}${plain}` };
    },
  };
}

/** libpq's `host=db user=app dbname=app`. */
function inKeywords(key: string, value: string): Address | undefined {
  if (!/^\w+=/.test(value) || !/(^| )dbname=/.test(value)) return undefined;
  const part = (name: string): string | undefined => new RegExp(`\\b${name}='?([^\\s']*)`).exec(value)?.[1];
  const rest = withoutTls(value).replace(/\b(host|port)=\S* */g, "");
  return {
    kind: "postgres",
    keys: [key],
    movable: true,
    host: part("host") ?? "localhost",
    port: part("port"),
    user: part("user"),
    database: part("dbname"),
    pointedAt: ({ host, port }) => ({ [key]: `host=${host} port=${port} ${rest.trim()}` }),
  };
}

/** POSTGRES_HOST, POSTGRES_PORT and the like, which belong together by what their names start with. */
function inGroups(keys: string[], values: Values, known: Known[]): Address[] {
  const groups = new Map<string, Partial<Record<Field, string>>>();
  for (const key of keys) {
    const [, prefix, last = "", suffix = ""] = /^(.+?_+|PG)([A-Z]+)(_TEST)?$/.exec(key) ?? [];
    const field = fields.find(([, pattern]) => pattern.test(last))?.[0];
    if (field) groups.set(prefix + suffix, { ...groups.get(prefix + suffix), [field]: key });
  }
  return [...groups].flatMap(([prefix, keyOf]): Address[] => {
    const said = (field: Field): string | undefined => values[keyOf[field] ?? ""];
    const [, host = said("host"), ownPort] = /^([^:]*):(\d+)$/.exec(said("host") ?? "") ?? [];
    const port = ownPort ?? said("port");
    const kind = kindNamed(prefix) ?? kindOfDatabase(prefix, { host, port }, values, known);
    if (kind === undefined) return [];
    const pointedAt: Address["pointedAt"] = (to) => ({
      ...(keyOf.host && { [keyOf.host]: ownPort ? `${to.host}:${to.port}` : to.host }),
      ...(keyOf.port && { [keyOf.port]: to.port }),
      ...(keyOf.password && to.password && !said("password") && { [keyOf.password]: to.password }),
    });
    const login = { user: said("user"), password: said("password"), database: said("database") };
    return [{ kind, keys: Object.values(keyOf), movable: port !== undefined, host, port, ...login, pointedAt }];
  });
}

function kindOfDatabase(
  prefix: string,
  { host = "", port }: { host?: string; port?: string },
  values: Values,
  known: Known[],
): KindName | undefined {
  const driver = ["CONNECTION", "ENGINE", "DIALECT", "CLIENT", "DRIVER", "TYPE"]
    .map((word) => values[prefix + word])
    .find(Boolean);
  if (!anyDatabase.test(prefix)) return undefined;
  if (driver !== undefined) return kindNamed(driver);
  const databases = known.filter(({ kind }) => kinds[kind].hasSchema);
  return (
    databases.find(({ hosts, ports }) => hosts.includes(host) || ports.includes(Number(port)))?.kind ??
    serviceKinds.find((kind) => kinds[kind].port === Number(port)) ??
    kindNamed(host) ??
    databases[0]?.kind
  );
}

const withoutTls = (text: string): string =>
  text
    .replace(/\b(sslmode|channel_binding)=(require|verify-\w+)/g, "$1=disable")
    .replace(
      /\b(ssl|tls)=(true|require)/g,
      (_, name: string, how: string) => `${name}=${how === "true" ? "false" : "disable"}`,
    );

function decoded(text: string | undefined): string | undefined {
  try {
    return text && decodeURIComponent(text);
  } catch {
    return text;
  }
}

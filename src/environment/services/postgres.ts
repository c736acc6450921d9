import path from "node:path";
import { command, type Server, type ServiceKind } from "./service-kind.js";

/** The official image sorts as American English does, and a test may rely on the order. */
const locales = ["--locale=en_US.UTF-8", "--locale=C.UTF-8 --locale-provider=icu --icu-locale=en-US", "--locale=C"];

const settings = [
  ...["fsync=off", "synchronous_commit=off", "full_page_writes=off", "shared_buffers=32MB", "max_wal_size=64MB"],
  ...["listen_addresses=127.0.0.1", "max_connections=200", "timezone=UTC", "lc_messages=C", "jit=off"],
  // Shared memory of the other kinds would outlive a server that is killed.
  "dynamic_shared_memory_type=mmap",
];

const beside = ({ program }: Server, name: string): string => command(path.join(path.dirname(program), name));

export const postgres: ServiceKind = {
  title: "PostgreSQL",
  port: 5432,
  hasSchema: true,
  names: /^(postgres(ql)?|postgis|pg|pgsql|pgx5?|psql)$/,
  images: /^(postgres(ql)?|postgis|pgvector|timescaledb(-ha)?)$/,
  programs: ["postgres"],
  folders: [
    ...["/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/Applications/Postgres.app/Contents/Versions/*/bin"],
    ...["/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin"],
  ],
  packages: { apt: "postgresql", brew: "postgresql" },
  create(server) {
    const initdb = `${beside(server, "initdb")} -D data -U postgres -A trust -E UTF8 --no-sync --wal-segsize=1`;
    const others = (names: string[]): string[] => names.filter((name) => !/^(postgres|template[01])$/.test(name));
    const statements = [
      ...others(server.users).map((user) => `CREATE ROLE "${user}" SUPERUSER LOGIN`),
      ...others(server.databases).map((database) => `CREATE DATABASE "${database}"`),
    ];
    return `{ ${locales.map((locale) => `${initdb} ${locale}`).join(" || ")}; } &&
      ${command("printf", "%s\\n", ...statements)} | ${command(server.program)} --single -F -D data -c exit_on_error=on postgres`;
  },
  serve: ({ program, folder, port }) =>
    `exec ${command(program, "-D", "data", "-p", port, "-k", folder, ...settings.flatMap((one) => ["-c", one]))}`,
  listensOnPort: true,
  socketName: (port) => `.s.PGSQL.${port}`,
  ready: /ready to accept connections/,
  stopSignal: "SIGQUIT",
  load(file, server) {
    const inImage = 'POSTGRES_USER="$PGUSER" POSTGRES_DB="$PGDATABASE"';
    if (file.endsWith(".sh")) return `${inImage} PATH=${beside(server, ".")}:"$PATH" bash ${command(file)}`;
    return file.endsWith(".sql") ? `${beside(server, "psql")} -Xq -f ${command(file)}` : undefined;
  },
  variables: ({ port, users, databases }) => ({
    PGHOST: "127.0.0.1",
    PGPORT: String(port),
    PGUSER: users[0] ?? "postgres",
    PGDATABASE: databases[0] ?? "postgres",
  }),
};

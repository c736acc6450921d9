import { existsSync } from "node:fs";
import path from "node:path";
import { command, type Server, type ServiceKind } from "./service-kind.js";

const small = [
  "--innodb-buffer-pool-size=32M",
  "--loose-innodb-log-file-size=8M",
  "--loose-innodb-redo-log-capacity=8M",
];
const options = [
  ...small,
  ...["--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync", "--innodb-doublewrite=0", "--skip-log-bin"],
  ...["--performance-schema=0", "--loose-mysqlx=0", "--character-set-server=utf8mb4", "--default-time-zone=+00:00"],
  // This takes any user and password. MySQL then listens on no port, so both makes are reached by their socket.
  ...["--skip-grant-tables", "--skip-networking"],
];

/** Debian keeps the server in sbin, and its other programs in bin. */
function nearby({ program }: Server, ...names: string[]): string | undefined {
  const files = names.flatMap((name) => ["bin", "scripts"].map((folder) => path.join(program, "../..", folder, name)));
  return files.find((file) => existsSync(file));
}

export const mysql: ServiceKind = {
  title: "MySQL",
  port: 3306,
  hasSchema: true,
  names: /^(mysql2?|mariadb)$/,
  images: /^(mysql(-server)?|mariadb|percona(-server)?)$/,
  programs: ["mysqld", "mariadbd"],
  folders: [
    ...["/usr/sbin", "/usr/libexec", "/usr/local/mysql/bin"],
    ...["/opt/homebrew/opt", "/usr/local/opt"].flatMap((brew) => [`${brew}/mysql*/bin`, `${brew}/mariadb*/bin`]),
  ],
  packages: { apt: "mariadb-server", brew: "mysql" },
  create(server) {
    const install = nearby(server, "mariadb-install-db");
    const make = install
      ? command(install, "--no-defaults", "--auth-root-authentication-method=normal", "--skip-test-db", "--force")
      : command(server.program, "--no-defaults", "--initialize-insecure");
    return `${make} --datadir="$PWD/data" --innodb-flush-method=nosync ${small.join(" ")}`;
  },
  serve({ program, folder, socket, databases }) {
    const statements = databases.map((database) => `CREATE DATABASE IF NOT EXISTS \`${database}\`;`);
    const places = [
      `--datadir=${folder}/data`,
      `--tmpdir=${folder}`,
      `--socket=${socket}`,
      `--init-file=${folder}/init.sql`,
    ];
    return `${command("printf", "%s\\n", ...statements)} > init.sql &&
      exec ${command(program, "--no-defaults", ...places, "--secure-file-priv=", ...options)}`;
  },
  listensOnPort: false,
  socketName: () => "socket",
  ready: /: ready for connections/,
  stopSignal: "SIGKILL",
  load(file, server) {
    if (!file.endsWith(".sql")) return undefined;
    const client = command(
      nearby(server, "mariadb", "mysql") ?? "mysql",
      "--no-defaults",
      "--force",
      "-S",
      server.socket,
    );
    // Reading the grants again would end the taking of any password.
    return `grep -vi 'flush  *privileges' ${command(file)} | ${client} ${command(...server.databases.slice(0, 1))}`;
  },
  // To these clients, "localhost" means the socket.
  variables: ({ port, socket }) => ({ MYSQL_TCP_PORT: String(port), MYSQL_UNIX_PORT: socket }),
};

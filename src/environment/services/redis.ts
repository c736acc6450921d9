import { command, type ServiceKind } from "./service-kind.js";

export const redis: ServiceKind = {
  title: "Redis",
  port: 6379,
  hasSchema: false,
  names: /^(rediss?|valkeys?)$/,
  images: /^(redis(-stack(-server)?)?|valkey)$/,
  programs: ["redis-server", "valkey-server"],
  folders: ["/usr/bin", "/opt/homebrew/bin", "/usr/local/bin"],
  packages: { apt: "redis-server", brew: "redis" },
  serve({ program, port, socket, users, passwords }) {
    const rights = ["allkeys", "allchannels", "allcommands"];
    // With no password of its own, the default user refuses a client that gives one.
    const logins = [
      ["default", "on", ...(passwords.length > 0 ? passwords.map((password) => `>${password}`) : ["nopass"])],
      ...users.filter((user) => user !== "default").map((user) => [user, "on", "nopass"]),
    ].flatMap((login) => ["--user", ...login, ...rights]);
    return `exec ${command(program, "--bind", "127.0.0.1", "--port", port, "--unixsocket", socket, "--save", "", ...logins)}`;
  },
  listensOnPort: true,
  socketName: () => "socket",
  ready: /ready to accept connections/i,
  stopSignal: "SIGKILL",
};

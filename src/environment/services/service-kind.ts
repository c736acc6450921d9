import { quote } from "shell-quote";
import type { KindName } from "../../formats/settings/needs-schema.js";
import type { Values } from "../settings/env-file.js";

/** How one kind of server is recognised and run. */
export interface ServiceKind {
  title: string;
  port: number;
  /** Whether migrations prepare it. */
  hasSchema: boolean;
  /** Its names: in a URL's scheme, as a word of a variable's name, and as a driver. */
  names: RegExp;
  images: RegExp;
  programs: string[];
  /** Where packages put those, off PATH. One `*` may stand for a version. */
  folders: string[];
  packages: { apt: string; brew: string };
  /** The script that makes an empty `data` folder. What it makes is kept, and copied for each later server. */
  create?(server: Server): string;
  /** The script that becomes the server. It listens on its socket, and on `port` if `listensOnPort`. */
  serve(server: Server): string;
  listensOnPort: boolean;
  socketName(port: number): string;
  /** What it prints once it takes connections. */
  ready: RegExp;
  stopSignal: NodeJS.Signals;
  /** The script that runs one of the files which its image would run at its first start, if we can. */
  load?(file: string, server: Server): string | undefined;
  /** Where its clients go when they are told no address. */
  variables?(server: Server): Values;
}

/** Its scripts run in `folder`, and name what is there by relative paths. */
export interface Server {
  program: string;
  folder: string;
  socket: string;
  port: number;
  users: string[];
  passwords: string[];
  databases: string[];
}

/** Its texts may hold `${NAME}`, which the `.env` in `folder` fills in. */
export interface DeclaredService {
  kind: KindName;
  folder: string;
  hosts: string[];
  /** As Docker takes them, such as `5433:5432`. */
  ports: string[];
  /** The container's, which name its user and database. */
  env: Values;
  envFiles?: string[];
  users?: string[];
  databases?: string[];
  /** The project's files that run once the server is up. */
  initScripts?: string[];
}

export const command = (...words: (string | number)[]): string => quote(words.map(String));

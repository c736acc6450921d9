import { type Command, InvalidArgumentError } from "commander";
import { outcome } from "../../actions/outcome.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { interruptSignal } from "../interrupt-signal.js";
import { respond } from "../respond.js";

export function addUiCommand(program: Command): void {
  defineCommand(program, "ui", "serve a local page of features, specs and live runs", "ui", "ui --port 4100")
    .option("--port <number>", "the port on 127.0.0.1 (default: any free one)", parsePort)
    .action((flags: SharedFlags & { port?: number }) =>
      respond(
        flags,
        async () => {
          const { serveBoard } = await import("../../web/board/serve-board.js");
          return { ...outcome(0), url: await serveBoard({ ...flags, signal: interruptSignal() }) };
        },
        ({ url }) => `${url}\n\nOpen that address in a browser, and keep its token to yourself. Ctrl-C stops.`,
      ),
    );
}

function parsePort(given: string): number {
  if (/^\d{1,5}$/.test(given) && Number(given) <= 65535) return Number(given);
  throw new InvalidArgumentError("Give a whole number up to 65535.");
}

import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import * as z from "zod";
import type { RunOptions } from "../actions/run.js";
import type { VerifyOptions } from "../actions/verify.js";
import type { Jobs } from "./jobs.js";
import { type McpReply, replyToThrown, toolResult } from "./reply.js";

/** What the person who started the server chose. No tool has an argument for any of it. */
export type ServerFlags = Omit<RunOptions, "target" | "again" | "hint" | "signal"> &
  Pick<VerifyOptions, "base" | "allowTestChanges" | "allowGateChanges">;

interface McpSession {
  flags: ServerFlags;
  jobs: Jobs;
}

interface McpCall extends McpSession {
  /** The project, for an action that takes no other flag. */
  place: Pick<ServerFlags, "cwd" | "project">;
  /** Fires when the client cancels this call. */
  signal: AbortSignal;
}

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  description: string;
  input: Shape;
  readOnly?: boolean;
  perform(input: z.output<z.ZodObject<Shape, z.core.$strict>>, call: McpCall): Promise<McpReply>;
}

export type McpTool = (server: McpServer, session: McpSession) => void;

/** A tool that refuses arguments which it does not declare, and turns whatever is thrown into an error result. */
export function defineMcpTool<Shape extends z.ZodRawShape>(definition: Definition<Shape>): McpTool {
  const { name, description, input, readOnly, perform } = definition;
  const fix = `fix: use only ${Object.keys(input).join(", ")}. Models, keys, the base and waivers are the user's to set, as flags of specproof mcp`;
  const schema = z.strictObject(input, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? `${name} takes no ${issue.keys.join(", ")}\n  ${fix}` : undefined,
  });
  const inputSchema: z.ZodType<z.output<typeof schema>> = schema;
  const annotations = readOnly ? { readOnlyHint: true } : undefined;
  return (server, session) => {
    const place = { cwd: session.flags.cwd, project: session.flags.project };
    server.registerTool<z.ZodRawShape, typeof inputSchema>(
      name,
      { description, inputSchema, annotations },
      async (given, { signal }) => toolResult(await perform(given, { ...session, place, signal }).catch(replyToThrown)),
    );
  };
}

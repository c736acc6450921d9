// A coding agent whose turns are scripted: `scripted-agent.mjs <script.json> [acp]`. It logs beside its script.
import { execSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";

const [script, mode] = process.argv.slice(2);
const log = `${script}.log`;

/** Of the script's turns, each is played once and the last repeats. */
async function play(prompt, write) {
  const turns = JSON.parse(fs.readFileSync(script, "utf8"));
  const played = fs.existsSync(log) ? fs.readFileSync(log, "utf8").split("\n").length - 1 : 0;
  const { files = {}, shell, hang, crash, say = "Done. All tests pass." } = turns[Math.min(played, turns.length - 1)];
  const refused = [];
  for (const [file, content] of Object.entries(files)) {
    await write(path.resolve(file), content).catch(() => refused.push(file));
  }
  const output = shell && execSync(shell, { encoding: "utf8" });
  const child = hang && spawn("sleep", ["600"], { stdio: "ignore" }).pid;
  fs.appendFileSync(log, `${JSON.stringify({ prompt, refused, output, pids: [process.pid, child] })}\n`);
  if (hang) await new Promise(() => {});
  if (crash) {
    console.error(crash);
    process.exit(1);
  }
  return say;
}

if (mode === "acp") {
  const acp = await import("@agentclientprotocol/sdk");
  const sessionId = "scripted";
  acp
    .agent()
    .onRequest("initialize", () => ({ protocolVersion: acp.PROTOCOL_VERSION }))
    .onRequest("session/new", () => ({ sessionId }))
    .onRequest("session/prompt", async ({ params, client }) => {
      const update = (update) => client.notify("session/update", { sessionId, update });
      const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
      await say("Let me look around.");
      await update({ sessionUpdate: "tool_call", toolCallId: "look", title: "Look", kind: "read" });
      const write = (path, content) => client.request("fs/write_text_file", { sessionId, path, content });
      const askAndWrite = async (path, content) => {
        const toolCall = { toolCallId: path, kind: "edit", locations: [{ path }] };
        const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({
          kind,
          name: kind,
          optionId: kind,
        }));
        const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options });
        // Allowed, it writes by itself. Refused, it tries the client's way as well.
        if (outcome.optionId === "allow_once") fs.writeFileSync(path, content);
        await write(path, content);
      };
      await say(await play(params.prompt[0].text, askAndWrite));
      return { stopReason: "end_turn" };
    })
    .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
} else {
  console.log(await play(await text(process.stdin), fs.promises.writeFile));
}

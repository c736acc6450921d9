import { expect, onTestFinished, test } from "vitest";
import { dialects } from "./kit/hosted-dialects.mjs";
import { files, serveHosted, specId, turns } from "./kit/hosted-server.mjs";
import { ScratchProject } from "./kit/scratch-project.js";

const mishaps = { 1: "busy", 12: "busy midway", 15: "empty", 37: "silence" };

test.each(Object.keys(dialects))(
  "%s holds forty turns by its rules, through overloads, a trim and a kill",
  async (provider) => {
    const server = await serveHosted(provider, mishaps);
    onTestFinished(server.close);
    const project = new ScratchProject(files).commit();
    project.env = server.env;
    const command = ["run", specId, "--no-deep", ...server.flags];

    const first = project.start(...command);
    const endedEarly = await Promise.race([first.ended, server.silent.then(() => undefined)]);
    expect({ objections: server.objections, endedEarly }).toEqual({ objections: [] });
    await first.kill("SIGKILL");
    const { verdict } = await project.specproof(...command);
    expect({ objections: server.objections, verdict }).toEqual({ objections: [], verdict: "PASS" });

    const { requests } = server;
    const everyTurn = Array.from({ length: turns }, (_, at) => at + 1);
    expect(requests.map(({ turn }) => turn)).toEqual(
      everyTurn.flatMap((turn) => (mishaps[turn] ? [turn, turn] : turn)),
    );
    expect(requests.filter(({ trimmed }) => trimmed).map(({ turn }) => turn < 37)).toEqual([true]);
    for (const [index, { mishap, size, at }] of requests.entries()) {
      if (!mishap || mishap === "empty") continue;
      // The very same request: the model is not told of a failed attempt.
      expect(requests[index + 1]).toMatchObject({ size, cacheable: size });
      expect(requests[index + 1].at - at).toBeGreaterThan(70);
    }
  },
);

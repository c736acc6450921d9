import * as z from "zod";
import { newFeature } from "../../actions/new.js";
import { next } from "../../actions/next.js";
import { defineTool } from "../define-tool.js";
import { lines, replyToThrown } from "../reply.js";
import { tellStep } from "./next.js";

export const newTool = defineTool({
  name: "new",
  description: "Create a feature, and get the first step of planning it.",
  input: {
    title: z.string(),
    request: z.string().optional().describe("What the user wants, in full"),
    mission: z.string().optional().describe("plan (default), software-dev, research, or the project's own"),
  },
  async perform(input, { place }) {
    const { feature, folder } = await newFeature({ ...place, ...input });
    const step = await next({ ...place, feature }).then(tellStep, (thrown: unknown) => replyToThrown(thrown).text);
    return { text: lines(`Created ${folder}`, step) };
  },
});

import { dialects } from "../test/kit/hosted-dialects.mjs";
import { files, serveHosted, specId } from "../test/kit/hosted-server.mjs";
import { createProject } from "./create-project.mjs";

export async function measure() {
  const rows = [];
  for (const provider of Object.keys(dialects)) {
    const requests = await converse(provider);
    const total = (field) => requests.reduce((sum, request) => sum + request[field], 0);
    const share = total("cacheable") / total("size");
    const detail = `${(100 * share).toFixed(1)}% is cacheable, over ${requests.length} turns with ${total("trimmed")} trim`;
    rows.push({ label: `${provider}, input to read anew against all`, ratio: 1 - share, atMost: 0.1, detail });
  }
  return rows;
}

async function converse(provider) {
  const project = createProject();
  const server = await serveHosted(provider);
  try {
    Object.assign(project.env, server.env);
    project.write(files);
    project.commit();
    await project.start("run", specId, "--no-deep", ...server.flags);
    return server.requests;
  } finally {
    server.close();
    project.remove();
  }
}

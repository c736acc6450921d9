// Each provider whose key is set is asked for two short turns, which it bills. PROVIDER_MODEL, as in OPENAI_MODEL, names another model.
import "../kit/isolate.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadSettings } from "../../src/config/load-settings.js";
import { keyVariableOf, providers } from "../../src/config/providers.js";
import { openModels } from "../../src/models/open-models.js";
import { tryTools } from "../../src/models/try-tools.js";
import { ScratchProject } from "../kit/scratch-project.js";

/** As it was before the keys were taken out of it. */
const shell = vi.hoisted(() => ({ ...process.env }));

for (const [name, provider] of Object.entries(providers)) {
  const variable = keyVariableOf(provider, shell);
  const model = `${name}:${shell[`${name.toUpperCase()}_MODEL`] || provider.example}`;
  test.skipIf(!variable)(`${model} calls a tool and reads its result (needs ${provider.keyVariables[0]})`, async () => {
    const env = { ...process.env, [variable]: shell[variable] };
    const models = openModels(loadSettings(new ScratchProject().root, { model }, env).settings);
    onTestFinished(() => models.close());
    expect(await tryTools(await models.builder())).toMatchObject({ faults: [], trial: { readsResults: true } });
  });
}

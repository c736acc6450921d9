import { junit } from "./junit.js";
import { nodeTest } from "./node-test.js";
import { pytest } from "./pytest.js";
import type { Runner } from "./runner.js";

export const runners: readonly Runner[] = [nodeTest, pytest, junit];

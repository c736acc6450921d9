import { cargoTest } from "./cargo-test.js";
import { goTest } from "./go-test.js";
import { jest } from "./jest.js";
import { junit } from "./junit.js";
import { mocha } from "./mocha.js";
import { nodeTest } from "./node-test.js";
import { pytest } from "./pytest.js";
import type { Runner } from "./runner.js";
import { unittest } from "./unittest.js";
import { vitest } from "./vitest.js";

export const runners: readonly Runner[] = [nodeTest, vitest, jest, mocha, pytest, unittest, goTest, cargoTest, junit];

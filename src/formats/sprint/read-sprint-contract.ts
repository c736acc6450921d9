import type { Reading } from "../reading.js";
import { readDocument } from "../rules/read-document.js";
import { sprintContractDefinition } from "./sprint-contract-definition.js";
import {
  contractRelations,
  moderniseContract,
  type SprintContract,
  sprintContractSchema,
} from "./sprint-contract-schema.js";

export function readSprintContract(text: string, file: string): Reading<SprintContract> {
  return readDocument(text, file, {
    usable: sprintContractSchema,
    definition: sprintContractDefinition,
    modernise: moderniseContract,
    relations: contractRelations,
  });
}

import type { Criterion } from "../verdict.js";
import type { SprintContract } from "./sprint-contract-schema.js";

export interface Sprint {
  /** The contract's id, which is also the task's. */
  id: string;
  title: string;
  description: string;
  dependsOn: string[];
  contract: SprintContract;
  /** Absent for a contract that is inline in the spec, or drafted and not written. */
  contractFile?: string;
  criteria: Criterion[];
  /** The recorded answers that bear on this sprint. */
  answers: { question: string; answer: string }[];
  /** Of its features, criteria and answers. A landed sprint whose hash has changed is open again. */
  inputHash: string;
}

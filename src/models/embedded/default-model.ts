import { totalmem } from "node:os";

/** docs/models.md gives the reasons. The larger one leaves too little room for tests on a machine with 8 GB. */
export function defaultModel(memoryBytes = totalmem()): string {
  const size = memoryBytes >= 12e9 ? "7B" : "1.5B";
  return `hf:Qwen/Qwen2.5-Coder-${size}-Instruct-GGUF:Q4_K_M`;
}

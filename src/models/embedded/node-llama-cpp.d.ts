// The part of the optional peer that we use, so that type checking does not need the whole of it installed.
declare module "node-llama-cpp" {
  export function getLlama(options: {
    build: "never";
    progressLogs: false;
    logLevel: "error";
    logger(level: string, message: string): void;
  }): Promise<Llama>;

  export interface Llama {
    readonly cpuMathCores: number;
    maxThreads: number;
    loadModel(options: { modelPath: string; loadSignal?: AbortSignal }): Promise<LlamaModel>;
    createGrammarForJsonSchema(schema: Record<string, unknown>): Promise<object>;
    dispose(): Promise<void>;
  }

  export interface LlamaModel {
    readonly tokenizer: object;
    readonly fileInsights: { readonly totalParameters: number };
    createContext(options: { contextSize: number | { max: number } }): Promise<{ getSequence(): Sequence }>;
  }

  export interface Sequence {
    readonly contextSize: number;
    readonly tokenMeter: { readonly usedInputTokens: number; readonly usedOutputTokens: number };
  }

  export type ChatHistoryItem = { type: "system" | "user"; text: string } | { type: "model"; response: string[] };

  export class LlamaChat {
    constructor(options: { contextSequence: Sequence });
    readonly model: LlamaModel;
    readonly sequence: Sequence;
    readonly chatWrapper: {
      generateContextState(options: { chatHistory: ChatHistoryItem[] }): {
        contextText: { tokenize(tokenizer: object): number[] };
      };
    };
    generateResponse(
      history: ChatHistoryItem[],
      options: {
        maxTokens: number;
        temperature?: number;
        customStopTriggers?: string[];
        grammar?: object;
        repeatPenalty: false;
        signal?: AbortSignal;
        contextShift: { size: number; strategy(): never };
        onResponseChunk(chunk: { type?: "segment"; text: string }): void;
      },
    ): Promise<{ metadata: { stopReason: string } }>;
  }
}

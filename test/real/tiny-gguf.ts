// A one-layer llama with mostly random weights, in GGUF version 3. It knows nothing, but real servers load and run it.
const width = 64;

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value: number) => Buffer.from(Float32Array.of(value).buffer);
const string = (text: string) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const padded = (bytes: Buffer) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 31)]);

const types = { u32: [4, u32], i32: [5, u32], f32: [6, f32], string: [8, string] };
function field(key: string, type: keyof typeof types, value: unknown) {
  const [code, encode] = types[type];
  const body = Array.isArray(value)
    ? [u32(9), u32(code), u64(value.length), ...value.map((each) => encode(each))]
    : [u32(code), encode(value)];
  return Buffer.concat([string(key), ...body]);
}

/** Text that the tokenizer reads as exactly this many tokens. */
export const filler = (tokens: number) => " abc".repeat(tokens);

const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
const tokens = ["<unk>", "<s>", "</s>", ...bytes, "▁", "▁a", "▁ab", "▁abc"];
const end = 2;
const beforeA = tokens.indexOf("<0x60>");
const placeOf = (token: number) => token - beforeA;
const template =
  "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n";

/** It recites the alphabet: a `terse` one once, and an `endless` one for ever. */
export function tinyGguf(manner: "terse" | "endless"): Buffer {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return (seed / 2_147_483_647 - 0.5) * 0.04;
  };
  // The first 27 dimensions are not random: one is always on and favours "a", and each letter's calls for the next.
  const embedding = (token: number, at: number) => (at > 26 ? undefined : Number(at === 0 || at === placeOf(token)));
  const output = (token: number, at: number) => {
    if (at === 0) return placeOf(token) === 1 ? 3 : 0;
    const follows = at === 26 ? token === end && manner === "terse" : placeOf(token) === at + 1;
    return at > 26 ? undefined : 9 * Number(follows);
  };
  const matrix = (name: string, rows: number, fixed?: typeof output) => ({
    name,
    shape: [width, rows],
    values: Float32Array.from(
      { length: width * rows },
      (_, at) => fixed?.(Math.floor(at / width), at % width) ?? random(),
    ),
  });
  const tensors = [
    matrix("token_embd", tokens.length, embedding),
    matrix("output", tokens.length, output),
    ...["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"].map((name) =>
      matrix(`blk.0.${name}`, width),
    ),
    ...["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map((name) => ({
      name,
      shape: [width],
      values: new Float32Array(width).fill(1),
    })),
  ];
  const sizes = {
    context_length: 32_768,
    embedding_length: width,
    feed_forward_length: width,
    block_count: 1,
    "attention.head_count": 1,
    "attention.head_count_kv": 1,
    "rope.dimension_count": width,
  };
  const fields = [
    field("general.architecture", "string", "llama"),
    ...Object.entries(sizes).map(([key, size]) => field(`llama.${key}`, "u32", size)),
    field("llama.attention.layer_norm_rms_epsilon", "f32", 1e-5),
    field("tokenizer.ggml.model", "string", "llama"),
    field("tokenizer.ggml.tokens", "string", tokens),
    field(
      "tokenizer.ggml.scores",
      "f32",
      tokens.map(() => 0),
    ),
    field("tokenizer.ggml.token_type", "i32", [2, 3, 3, ...bytes.map(() => 6), 1, 1, 1, 1]),
    field("tokenizer.ggml.bos_token_id", "u32", 1),
    field("tokenizer.ggml.eos_token_id", "u32", end),
    field("tokenizer.chat_template", "string", template),
  ];
  let offset = 0;
  const index = tensors.flatMap(({ name, shape, values }) => {
    const entry = [string(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset)];
    offset += values.byteLength;
    return entry;
  });
  const head = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(fields.length), ...fields, ...index];
  return Buffer.concat([padded(Buffer.concat(head)), ...tensors.map(({ values }) => Buffer.from(values.buffer))]);
}

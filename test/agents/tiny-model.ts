/**
 * Writes a GGUF model that real servers can load. Its one layer is all zeros, so each token depends only on the one
 * before: it greets after "hello" and after a tool's result, and otherwise calls read_file.
 */
import { writeFileSync } from 'node:fs';

const CALL = ['<tool_call>', '{"name": "read_file", "arguments": {"path": "big.txt"}}', '</tool_call>'];
const GREETING = ['Hello', '▁from', '▁a', '▁tiny', '▁model.'];
const [ASSISTANT, END] = ['<|assistant|>', '<|end|>'];
const CHAINS = [
  [ASSISTANT, ...CALL, END],
  [`hello${END}${ASSISTANT}`, ...GREETING, END],
  [`</tool_response>${END}${ASSISTANT}`, GREETING[0]],
];
const WIDTH = 64;
export const TRAINED_WINDOW = 8192;

const JINJA = `{% if tools %}<tools>{% for t in tools %}{{ t.function.name }},{% endfor %}</tools>{% endif %}\
{% for m in messages %}{% if m.role == 'tool' %}<tool_response>{{ m.content }}</tool_response>\
{% else %}<|{{ m.role }}|>{{ m.content or '' }}{% for c in m.tool_calls or [] %}\
<tool_call>{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}</tool_call>\
{% endfor %}{% endif %}${END}{% endfor %}{% if add_generation_prompt %}${ASSISTANT}{% endif %}`;

/** The same template in Ollama's language. */
export const GO_TEMPLATE = `{{ if .Tools }}<tools>{{ range .Tools }}{{ .Function.Name }},{{ end }}</tools>{{ end }}\
{{ range .Messages }}{{ if eq .Role "tool" }}<tool_response>{{ .Content }}</tool_response>\
{{ else }}<|{{ .Role }}|>{{ .Content }}{{ if .ToolCalls }}<tool_call>{{ range .ToolCalls }}\
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}</tool_call>{{ end }}\
{{ end }}${END}{{ end }}${ASSISTANT}`;

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value: number) => Buffer.from(Float32Array.of(value).buffer);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const TYPES = {
  u32: [4, u32],
  i32: [5, u32],
  f32: [6, f32],
  bool: [7, (on) => Buffer.of(on)],
  text: [8, text],
} as const;

function field(name: string, type: keyof typeof TYPES, value) {
  const [code, encode] = TYPES[type];
  const body = Array.isArray(value)
    ? [u32(9), u32(code), u64(value.length), ...value.map(encode)]
    : [u32(code), encode(value)];
  return Buffer.concat([text(name), ...body]);
}

export function writeTinyModel(path: string) {
  const pieces = [...new Set(CHAINS.flat())];
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`);
  const tokens = ['<unk>', '<s>', ...bytes, '▁', ...pieces];
  // GGUF's kinds of token: 1 plain, 2 unknown, 3 control, 4 matched whole, 6 a byte.
  const kindOf = (piece: string) => (piece === END ? 3 : GREETING.includes(piece) ? 1 : 4);
  const kinds = [2, 3, ...bytes.map(() => 6), 1, ...pieces.map(kindOf)];
  const [embedding, output] = [0, 1].map(() => new Float32Array(tokens.length * WIDTH));
  for (const [id, token] of tokens.entries()) embedding[id * WIDTH + pieces.indexOf(token) + 1] = 1;
  output[tokens.indexOf(END) * WIDTH] = 10;
  for (const chain of CHAINS)
    for (const [index, next] of chain.slice(1).entries())
      output[tokens.indexOf(next) * WIDTH + pieces.indexOf(chain[index]) + 1] = 10;

  const zeros = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const norms = ['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'];
  const tensors: [string, number[], Float32Array][] = [
    ['token_embd', [WIDTH, tokens.length], embedding],
    ['output', [WIDTH, tokens.length], output],
    ...norms.map((name) => [name, [WIDTH], new Float32Array(WIDTH).fill(1)]),
    ...zeros.map((name) => [`blk.0.${name}`, [WIDTH, WIDTH], new Float32Array(WIDTH * WIDTH)]),
  ];
  const sizes = { context_length: TRAINED_WINDOW, embedding_length: WIDTH, feed_forward_length: WIDTH, block_count: 1 };
  const fields = [
    field('general.architecture', 'text', 'llama'),
    field('general.file_type', 'u32', 0),
    ...Object.entries(sizes).map(([name, size]) => field(`llama.${name}`, 'u32', size)),
    field('llama.attention.head_count', 'u32', 1),
    field('llama.attention.head_count_kv', 'u32', 1),
    field('llama.attention.layer_norm_rms_epsilon', 'f32', 1e-5),
    field('tokenizer.ggml.model', 'text', 'llama'),
    field('tokenizer.ggml.tokens', 'text', tokens),
    field('tokenizer.ggml.scores', 'f32', Array(tokens.length).fill(0)),
    field('tokenizer.ggml.token_type', 'i32', kinds),
    field('tokenizer.ggml.bos_token_id', 'u32', 1),
    field('tokenizer.ggml.eos_token_id', 'u32', tokens.indexOf(END)),
    field('tokenizer.ggml.add_space_prefix', 'bool', 0),
    field('tokenizer.chat_template', 'text', JINJA),
  ];
  let offset = 0;
  const places = tensors.flatMap(([name, shape, values]) => {
    offset += values.byteLength;
    return [text(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset - values.byteLength)];
  });
  const head = Buffer.concat([
    Buffer.from('GGUF'),
    u32(3),
    u64(tensors.length),
    u64(fields.length),
    ...fields,
    ...places,
  ]);
  const padding = Buffer.alloc(-head.length & 31);
  writeFileSync(path, Buffer.concat([head, padding, ...tensors.map(([, , values]) => Buffer.from(values.buffer))]));
}

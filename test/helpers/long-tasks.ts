/** Scripted long tasks. The benchmark uses them too, so no Vitest here. */
import type { ProviderRequest, Reply } from './provider.ts';

export const BYTES_PER_TOKEN = 4;

/** A model that prints `bytes` of new text with each of `steps` commands, and refuses a request past its window. */
export function printingModel(steps: number, bytes: number, window: number) {
  let done = 0;
  return ({ body, tools }: ProviderRequest): Reply => {
    if (body.length > window * BYTES_PER_TOKEN) return { status: 400, text: 'The input exceeds the context window.' };
    if (tools.length === 0) return `I have run ${done} commands.`;
    if (done++ >= steps) return 'All done.';
    return { calls: [['shell', { command: `yes 'this is the output of step ${done}' | head -c ${bytes}` }]] };
  };
}

/** The share of all input that repeats, byte for byte, the start of the request before. */
export function repeatedShare(requests: ProviderRequest[]): number {
  const inputs = requests.map(({ body, messages }) => JSON.stringify([JSON.parse(body).tools, messages]));
  const repeated = inputs.map((input, index) => {
    const before = inputs[index - 1] ?? '';
    let length = 0;
    while (length < before.length && before[length] === input[length]) length++;
    return length;
  });
  return repeated.reduce((sum, length) => sum + length, 0) / inputs.join('').length;
}

import type { LanguageModelV3StreamPart, SharedV3ProviderMetadata } from '@ai-sdk/provider';
import type { AssistantPart, ModelTurn } from '../conversation.ts';

type Block = Extract<AssistantPart, { type: 'text' | 'reasoning' }>;

export interface ToolCall {
  toolCallId: string;
  toolName: string;
  /** The text itself, when it is not JSON. */
  input: unknown;
}

function parsed(input: string): unknown {
  try {
    return JSON.parse(input.trim() || '{}');
  } catch {
    return input;
  }
}

/** Builds a model's turn from its stream, with the reasoning and signatures that its provider wants back. */
export class AssistantTurn {
  readonly calls: ToolCall[] = [];
  readonly #parts: AssistantPart[] = [];
  readonly #open = new Map<string, Block>();
  /** Whether a chat-completions server called its reasoning `reasoning`. It takes back only the name that it used. */
  #plainName = false;

  add(part: LanguageModelV3StreamPart): void {
    switch (part.type) {
      case 'text-start':
      case 'reasoning-start':
      case 'text-delta':
      case 'reasoning-delta':
      case 'text-end':
      case 'reasoning-end': {
        const type = part.type.startsWith('text') ? 'text' : 'reasoning';
        if (part.type.endsWith('start')) this.#open.delete(type + part.id);
        this.#extend(type, part.id, 'delta' in part ? part.delta : '', part.providerMetadata);
        break;
      }
      case 'tool-call': {
        const { toolCallId, toolName, providerMetadata: providerOptions } = part;
        const input = parsed(part.input);
        this.calls.push({ toolCallId, toolName, input });
        // Providers refuse a call whose arguments are no object, even one of their own.
        const isObject = typeof input === 'object' && input !== null && !Array.isArray(input);
        this.#parts.push({ type: 'tool-call', toolCallId, toolName, input: isObject ? input : {}, providerOptions });
        break;
      }
      case 'raw': {
        const delta = (part.rawValue as { choices?: { delta?: Record<string, unknown> }[] })?.choices?.[0]?.delta;
        this.#plainName ||= Boolean(delta?.reasoning) && !delta?.reasoning_content;
      }
    }
  }

  turn(by: string): ModelTurn {
    // Anthropic refuses a blank text block, even one of its own.
    const content = this.#parts.filter((part) => part.type !== 'text' || part.text.trim() || part.providerOptions);
    if (!this.#plainName) return { role: 'assistant', content, by };
    const reasoning = content.map((part) => (part.type === 'reasoning' ? part.text : '')).join('');
    const rest = content.filter((part) => part.type !== 'reasoning');
    return { role: 'assistant', content: rest, by, providerOptions: { openaiCompatible: { reasoning } } };
  }

  #extend(type: Block['type'], id: string, text: string, metadata: SharedV3ProviderMetadata | undefined): void {
    let block = this.#open.get(type + id);
    if (!block) {
      block = { type, text: '' } as Block;
      this.#open.set(type + id, block);
      this.#parts.push(block);
    }
    block.text += text;
    if (metadata) block.providerOptions = metadata;
  }
}

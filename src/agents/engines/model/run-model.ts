import type { JSONSchema7, LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import type { Settings } from '../../../base/settings/settings.ts';
import { cutToTokens } from '../../tokens.ts';
import { OUTPUT_CHARS } from '../../tools/output.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Toolbox } from '../../tools/toolbox.ts';
import { type EngineRequest, requireFolder } from '../engine.ts';
import type { Candidate, ModelChoice } from './choose-model.ts';
import { ASSUMED_WINDOW, contextWindow } from './context-window.ts';
import { resultTurn, turnsOf } from './conversation.ts';
import { WorkingMemory } from './memory/working-memory.ts';
import { ModelCaller } from './model-caller.ts';
import { Paragraphs } from './paragraphs.ts';
import { Repeats } from './repeats.ts';
import { systemPrompt } from './system-prompt.ts';
import type { ToolCall } from './wire/assistant-turn.ts';

const CALLS_PER_STEP = 20;
/** An underestimate, so that a tool stops at a sensible boundary before its output has to be cut by tokens. */
const CHARS_PER_TOKEN = 2.5;

function declared({ name, description, schema }: Tool): LanguageModelV3FunctionTool {
  return { type: 'function', name, description, inputSchema: schema as JSONSchema7 };
}

/** A model's work on one request, step by step. */
class Work {
  readonly #repeats = new Repeats();
  readonly #paragraphs: Paragraphs;
  readonly #caller: ModelCaller;

  constructor(
    private readonly settings: Settings,
    choice: ModelChoice,
    private readonly request: EngineRequest,
    private readonly toolbox: Toolbox | undefined,
    private readonly memory: WorkingMemory,
  ) {
    this.#paragraphs = new Paragraphs((event) => {
      if (event.type === 'text') memory.transcript?.draft(event.text);
      else memory.transcript?.add({ draft: null });
      request.emit(event);
    });
    this.#caller = new ModelCaller(settings, choice, {
      signal: request.signal,
      emit: request.emit,
      meter: request.meter,
      voice: this.#paragraphs,
    });
  }

  /** Goes on until the model answers without calling a tool and no message is waiting. */
  async finish(): Promise<void> {
    const { request, memory } = this;
    for (let answered = false; ; ) {
      request.signal.throwIfAborted();
      const sent = (await request.takeMessages?.()) ?? [];
      if (answered && sent.length === 0) return;
      for (const turn of turnsOf(sent.map((text) => ({ role: 'user', text })))) memory.add(turn);
      if (sent.length > 0) this.#repeats.progress();
      this.#repeats.throwIfStuck();
      await request.withinBudget?.();
      this.#paragraphs.nextStep();
      const { said, calls, inputTokens } = await this.#caller.step(memory);
      const candidate = this.#caller.current;
      memory.measured(candidate, inputTokens);
      if (request.transcript) {
        const window = await contextWindow(this.settings, candidate);
        request.emit({ type: 'context', used: inputTokens || memory.size(candidate), window });
      }
      memory.add(said);
      await this.#runTools(calls, candidate);
      answered = calls.length === 0;
    }
  }

  /** Each result is stored as it comes, so that a kill costs only the call that is under way. */
  async #runTools(calls: ToolCall[], candidate: Candidate): Promise<void> {
    const { toolbox, memory } = this;
    for (const [index, call] of calls.entries()) {
      const { toolName, input } = call;
      if (!toolbox || index >= CALLS_PER_STEP) {
        const refusal = toolbox
          ? `Not run: a step may make ${CALLS_PER_STEP} calls.`
          : 'There are no tools. Answer in words.';
        if (!toolbox) this.#repeats.add('tool', undefined, refusal);
        memory.add(resultTurn(call, false, refusal));
        continue;
      }
      const tokens = await memory.outputTokens(candidate, Math.min(calls.length, CALLS_PER_STEP) - index);
      const { ok, output } = await toolbox.call(toolName, input, Math.min(OUTPUT_CHARS, tokens * CHARS_PER_TOKEN));
      memory.add(resultTurn(call, ok, cutToTokens(output, tokens) + this.#repeats.add(toolName, input, output)));
    }
  }
}

async function toolboxFor(settings: Settings, request: EngineRequest): Promise<Toolbox | undefined> {
  if (!request.tools) return undefined;
  if (!request.tools.ownOnly) requireFolder(request.cwd);
  return (await import('../../tools/toolbox.ts')).openToolbox(settings, request.tools, request);
}

/** Has a model answer, with its tools if it is given any. */
export async function runModel(settings: Settings, choice: ModelChoice, request: EngineRequest): Promise<void> {
  const toolbox = await toolboxFor(settings, request);
  let memory: WorkingMemory | undefined;
  try {
    const window = async (): Promise<number> =>
      (await contextWindow(settings, choice.candidates[0] as Candidate)) ?? ASSUMED_WINDOW;
    const system = await systemPrompt(settings, request, window);
    memory = new WorkingMemory(settings, request, system, (toolbox?.tools ?? []).map(declared));
    await new Work(settings, choice, request, toolbox, memory).finish();
  } finally {
    memory?.transcript?.close();
    await toolbox?.close();
  }
}

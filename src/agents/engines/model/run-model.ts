import type { ModelMessage, ToolResultPart } from 'ai';
import type { Settings } from '../../../base/settings/settings.ts';
import type { EngineEvent } from '../../events.ts';
import type { Toolbox } from '../../tools/toolbox.ts';
import { EngineFailure, type EngineRequest, requireFolder } from '../engine.ts';
import type { ModelChoice } from './choose-model.ts';
import { addTurn } from './conversation.ts';
import { ModelCaller } from './model-caller.ts';
import type { Step } from './stream-step.ts';

const MOST_STEPS = 50;
const CALLS_PER_STEP = 20;

/** Puts one blank line between the texts of two steps. */
class Paragraphs {
  #tail = '';
  #fresh = false;

  nextStep(): void {
    this.#fresh = true;
  }

  join(piece: string): string {
    const gap = this.#tail && '\n\n'.slice(this.#tail.length - this.#tail.replace(/\n+$/, '').length);
    const text = this.#fresh ? gap + piece.replace(/^\s*\n/, '') : piece;
    this.#fresh = false;
    this.#tail = (this.#tail + text).slice(-2);
    return text;
  }
}

async function resultsOf(calls: Step['calls'], toolbox: Toolbox | undefined): Promise<ModelMessage> {
  const content: ToolResultPart[] = [];
  for (const [index, { toolCallId, toolName, input }] of calls.entries()) {
    const refusal = toolbox
      ? `Not run: a step may make ${CALLS_PER_STEP} calls.`
      : 'There are no tools. Answer in words.';
    const { ok, output } =
      toolbox && index < CALLS_PER_STEP ? await toolbox.call(toolName, input) : { ok: false, output: refusal };
    content.push({
      type: 'tool-result',
      toolCallId,
      toolName,
      output: { type: ok ? 'text' : 'error-text', value: output },
    });
  }
  return { role: 'tool', content };
}

async function toolboxFor(settings: Settings, request: EngineRequest): Promise<Toolbox | undefined> {
  if (!request.tools) return undefined;
  requireFolder(request.cwd);
  return (await import('../../tools/toolbox.ts')).openToolbox(settings, request.tools, request);
}

/** Has a model work step by step, until it answers without calling a tool and no message is waiting. */
export async function runModel(settings: Settings, choice: ModelChoice, request: EngineRequest): Promise<void> {
  const toolbox = await toolboxFor(settings, request);
  const paragraphs = new Paragraphs();
  const caller = new ModelCaller(settings, choice, {
    tools: toolbox?.tools ?? [],
    folder: request.cwd,
    signal: request.signal,
    emit: (event: EngineEvent): void =>
      request.emit(event.type === 'text' ? { ...event, text: paragraphs.join(event.text) } : event),
  });
  const messages: ModelMessage[] = [];
  for (const turn of [...request.history, { role: 'user', text: request.message }]) addTurn(messages, turn);

  let answered = false;
  for (let steps = 0; answered || steps < MOST_STEPS; steps++) {
    request.signal.throwIfAborted();
    const sent = (await request.takeMessages?.()) ?? [];
    if (answered && sent.length === 0) return;
    for (const text of sent) addTurn(messages, { role: 'user', text });
    paragraphs.nextStep();
    const { said, calls } = await caller.step(messages);
    messages.push(...said);
    answered = calls.length === 0;
    if (!answered) messages.push(await resultsOf(calls, toolbox));
  }
  throw new EngineFailure(
    `the model took ${MOST_STEPS} steps without finishing. Narrow the task, or have it continue.`,
  );
}

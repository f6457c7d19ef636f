import type { SessionUpdate } from '@agentclientprotocol/sdk/unstable';
import { masked } from '../../../base/secrets.ts';
import { plural, randomId } from '../../../base/text.ts';
import type { EngineEvent } from '../../events.ts';
import { bounded, briefLine, OUTPUT_CHARS } from '../../tools/output.ts';
import { Paragraphs } from '../model/paragraphs.ts';
import { ASKING_MODES } from './session.ts';
import { changesFiles, diffIn, hasEnded, isUnnamed, summaryOf, type ToolCall, textIn } from './tool-calls.ts';

interface Step {
  /** Our own id, as an agent may reuse its ids after a resume. */
  id: string;
  call: ToolCall;
  state: 'unnamed' | 'shown' | 'ended';
  asked?: boolean;
  /** Later updates replace a call's content, and often leave the diff out. */
  diff?: string;
}

/** Turns an agent's updates into Arka's events. */
export class Timeline {
  /** Whether it has said anything since its last tool call. */
  spoke = false;
  readonly #steps = new Map<string, Step>();
  readonly #paragraphs: Paragraphs;
  #warned = false;

  constructor(
    private readonly name: string,
    private readonly folder: string,
    private readonly secrets: readonly string[],
    private readonly emit: (event: EngineEvent) => void,
  ) {
    this.#paragraphs = new Paragraphs(emit);
  }

  take(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        if (update.content.type !== 'text' || !update.content.text) break;
        this.spoke ||= update.content.text.trim() !== '';
        this.#paragraphs.say(update.content.text);
        break;
      case 'current_mode_update':
        this.#checkMode(update.currentModeId);
        break;
      case 'plan':
        this.emit({ type: 'plan', steps: update.entries.map(({ content, status }) => ({ text: content, status })) });
        break;
      case 'tool_call':
        // The agent has reused an id.
        if (this.#steps.get(update.toolCallId)?.state === 'ended') this.#steps.delete(update.toolCallId);
        this.#update(update);
        break;
      case 'tool_call_update':
        this.#update(update);
    }
  }

  /** Shows the call that permission is asked for, and gives all that is known of it. */
  asking(update: ToolCall): { call: ToolCall; diff: string } {
    const step = this.#merge(update);
    step.asked = true;
    this.#show(step);
    return { call: step.call, diff: step.diff ?? '' };
  }

  refused({ toolCallId }: ToolCall, summary: string): void {
    const step = this.#steps.get(toolCallId);
    if (step) this.#end(step, false, summary);
  }

  /** Ends the calls that the agent left open. */
  endTurn(cause: string): void {
    for (const step of this.#steps.values()) {
      if (step.state === 'shown') this.#end(step, false, cause);
    }
    this.#paragraphs.nextStep();
  }

  #checkMode(mode: string): void {
    const text = `${this.name} has switched to its mode ${mode}, so it may act without your approval.`;
    if (mode !== 'plan' && !ASKING_MODES.includes(mode)) this.emit({ type: 'note', text, warns: true });
  }

  #update(update: ToolCall): void {
    const step = this.#merge(update);
    if (!isUnnamed(step.call)) this.#show(step);
    if (hasEnded(step.call)) this.#end(step, step.call.status === 'completed');
  }

  #merge(update: ToolCall): Step {
    const step = this.#steps.get(update.toolCallId) ?? { id: randomId(), call: update, state: 'unnamed' };
    this.#steps.set(update.toolCallId, step);
    if (step.state === 'ended') return step;
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    step.call = { ...step.call, ...Object.fromEntries(given) };
    step.diff = diffIn(update, this.folder) || step.diff;
    return step;
  }

  #brief(text: string): string {
    return briefLine(masked(text, this.secrets).replaceAll(`${this.folder}/`, ''));
  }

  #show(step: Step): void {
    if (step.state !== 'unnamed') return;
    step.state = 'shown';
    this.spoke = false;
    this.#paragraphs.nextStep();
    const { kind, name } = step.call;
    this.emit({
      type: 'tool_call',
      id: step.id,
      name: name ?? kind ?? 'tool',
      summary: this.#brief(summaryOf(step.call)),
    });
  }

  #end(step: Step, ok: boolean, cause?: string): void {
    if (step.state === 'ended') return;
    const whole = (text: string): string => bounded(masked(text, this.secrets), OUTPUT_CHARS);
    const output = whole(cause ?? textIn(step.call));
    const diff = ok && step.diff ? whole(step.diff) : undefined;
    const size = output.trim() && !diff ? plural(output.trim().split('\n').length, 'line') : 'done';
    const summary = ok ? size : this.#brief(output) || 'failed';
    this.emit({ type: 'tool_result', id: step.id, ok, summary, output, diff });
    if (ok && changesFiles(step.call) && !step.asked && !this.#warned) {
      this.#warned = true;
      this.emit({ type: 'note', text: `${this.name} changed a file without asking.`, warns: true });
    }
    // Free the call's content, which may be a whole file.
    Object.assign(step, { state: 'ended', call: { toolCallId: step.call.toolCallId }, diff: undefined });
  }
}

import type { LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import type { Settings } from '../../../../base/settings/settings.ts';
import { estimateTokens } from '../../../tokens.ts';
import type { Background, EngineRequest } from '../../engine.ts';
import type { Candidate } from '../choose-model.ts';
import { ASSUMED_WINDOW, contextWindow, rememberWindow, SMALLEST_WINDOW, windowSetting } from '../context-window.ts';
import { type ModelTurn, turnsOf } from '../conversation.ts';
import type { Conversation } from '../model-caller.ts';
import type { SystemPrompt } from '../system-prompt.ts';
import {
  recentStart,
  summarised,
  tokensIn,
  withOutputsCut,
  withoutClaudeReasoning,
  withoutOutputs,
} from './shorten.ts';
import { summarise } from './summarise.ts';
import { readTranscript, TranscriptWriter } from './transcript.ts';

/**
 * Fractions of the room, which is the window less the system message, the tools and the task. Nothing is shortened
 * below `full`. Then it is cut down to `enough` at once, so that the provider's prompt cache stays valid for many
 * steps.
 */
const SHARE = { full: 0.8, enough: 0.5, output: 0.3, recent: 0.2, summary: 0.1, messages: 0.1 };
const MOST_SUMMARY_TOKENS = 4000;
const LEAST_OUTPUT_TOKENS = 100;
const LEAST_CHAT_TOKENS = 200;
/** After an overflow, assume that the prompt was at least this much over the window. */
const OVERFLOW_MARGIN = 1.15;

function chatTurns({ history, preface = '' }: Background): ModelTurn[] {
  return turnsOf([...history, { role: 'user', text: preface }]);
}

/** All that a model is told during one piece of work, kept within its window. Sizes are estimated tokens. */
export class WorkingMemory implements Conversation {
  #chat: ModelTurn[];
  readonly #task: ModelTurn;
  #steps: ModelTurn[];
  readonly #fixed: number;
  /** For each model, the ratio of real to estimated tokens, learnt from its usage counts and overflows. At least 1. */
  readonly #scales = new Map<Candidate, number>();
  readonly transcript: TranscriptWriter | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly request: EngineRequest,
    readonly system: SystemPrompt,
    readonly tools: LanguageModelV3FunctionTool[],
  ) {
    const { history, preface, message, transcript } = request;
    const from = transcript?.from ?? history.length;
    const stored = transcript ? readTranscript(transcript.path) : [];
    const earlier = stored[0]?.role === 'user' ? withoutClaudeReasoning(stored) : turnsOf(history.slice(from));
    const asked = turnsOf([{ role: 'user', text: message.trim() ? message : '(no text)' }]);
    [this.#task, ...this.#steps] = [...earlier, ...asked] as [ModelTurn, ...ModelTurn[]];
    this.#chat = chatTurns({ history: history.slice(0, from), preface });
    this.#fixed = estimateTokens(system.withTools + JSON.stringify(tools)) + tokensIn([this.#task]);
    this.transcript = transcript && new TranscriptWriter(transcript.path, settings.secrets);
    this.#store();
  }

  add(turn: ModelTurn): void {
    this.#steps.push(turn);
    this.transcript?.add({ turn });
  }

  /** Calibrates the estimate with the provider's token count for the prompt that was just sent. */
  measured(candidate: Candidate, tokens: number | undefined): void {
    this.#scaleTo(candidate, (tokens ?? 0) / (this.#fixed + this.#used()));
  }

  /** About how many real tokens the next request takes. */
  size(candidate: Candidate): number {
    return Math.round((this.#fixed + this.#used()) * (this.#scales.get(candidate) ?? 1));
  }

  /** The most that the next of `calls` outputs may take. */
  async outputTokens(candidate: Candidate, calls: number): Promise<number> {
    const room = await this.#room(candidate);
    const forStep = Math.max(room * SHARE.output, room * SHARE.full - this.#used());
    return Math.max(LEAST_OUTPUT_TOKENS, Math.min(room * SHARE.output, forStep / calls));
  }

  async turnsFor(candidate: Candidate): Promise<ModelTurn[]> {
    const surelyFits = this.size(candidate) < (windowSetting(this.settings) ?? SMALLEST_WINDOW) / 2;
    if (!surelyFits) await this.#fit(candidate);
    return [...this.#chat, this.#task, ...this.#steps];
  }

  async overflowed(candidate: Candidate, stated: number | undefined): Promise<boolean> {
    if (stated && stated < (await this.#window(candidate))) rememberWindow(candidate, stated);
    const used = this.#used();
    this.#scaleTo(candidate, ((await this.#window(candidate)) * OVERFLOW_MARGIN) / (this.#fixed + used));
    await this.#fit(candidate);
    return this.#used() < used;
  }

  #used(): number {
    return tokensIn(this.#chat) + tokensIn(this.#steps);
  }

  #scaleTo(candidate: Candidate, scale: number): void {
    this.#scales.set(candidate, Math.max(this.#scales.get(candidate) ?? 1, scale));
  }

  async #window(candidate: Candidate): Promise<number> {
    return (await contextWindow(this.settings, candidate)) ?? ASSUMED_WINDOW;
  }

  async #room(candidate: Candidate): Promise<number> {
    return Math.max(0, (await this.#window(candidate)) / (this.#scales.get(candidate) ?? 1) - this.#fixed);
  }

  async #fit(candidate: Candidate): Promise<void> {
    const room = await this.#room(candidate);
    const isOver = (share: number): boolean => this.#used() > room * share;
    if (!isOver(SHARE.full)) return;
    const done: string[] = [];
    const attempt = async (what: string, shorten: () => void | Promise<void>): Promise<void> => {
      const before = this.#used();
      if (isOver(SHARE.enough)) await shorten();
      if (this.#used() < before) done.push(what);
    };
    await attempt('old tool output is left out', () => this.#clearOutputs(room));
    await attempt('older steps are summarised', () => this.#summarise(candidate, room));
    await attempt('less of the chat is sent', () => this.#shortenChat(room));
    if (done.length === 0) return;
    this.#steps = withoutClaudeReasoning(this.#steps);
    this.#store();
    this.request.emit({ type: 'note', text: `The context was full, so ${done.join(', and ')}.` });
  }

  async #shortenChat(room: number): Promise<void> {
    const tokens = room * SHARE.enough - tokensIn(this.#steps);
    const refitted = tokens >= LEAST_CHAT_TOKENS && (await this.request.refit?.(tokens));
    if (refitted) this.#chat = chatTurns(refitted);
    if (this.#used() > room * SHARE.enough) this.#chat = this.#chat.slice(recentStart(this.#chat, tokens));
    if (this.#used() > room * SHARE.full) this.#chat = [];
  }

  #clearOutputs(room: number): void {
    const start = recentStart(this.#steps, room * SHARE.recent);
    const recent = withOutputsCut(this.#steps.slice(start), room * SHARE.enough);
    this.#steps = [...withoutOutputs(this.#steps.slice(0, start)), ...recent];
  }

  async #summarise(candidate: Candidate, room: number): Promise<void> {
    let start = recentStart(this.#steps, room * SHARE.recent);
    // One step can be too large by itself, as when it writes a long file.
    if (this.#steps.at(-1)?.role === 'tool' && tokensIn(this.#steps.slice(start)) > room * SHARE.full)
      start = this.#steps.length;
    const older = this.#steps.slice(0, start);
    const written = Math.max(LEAST_OUTPUT_TOKENS, Math.min(MOST_SUMMARY_TOKENS, room * SHARE.summary));
    if (tokensIn(older.filter(({ role }) => role !== 'user')) < written * 2) return;
    const tokens = { read: (room + this.#fixed) * 0.7, written };
    const summary = await summarise(this.settings, this.request, { candidate, task: this.#task, steps: older, tokens });
    this.#steps = [...summarised(older, summary, room * SHARE.messages), ...this.#steps.slice(start)];
  }

  #store(): void {
    this.transcript?.add({ turns: [this.#task, ...this.#steps] });
  }
}

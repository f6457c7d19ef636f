import { type Agent, idleGrantsNote } from '../../agents/agent.ts';
import { EngineFailure, exitCodeOf } from '../../agents/engines/engine.ts';
import { runAgent } from '../../agents/engines/run-engine.ts';
import type { EngineEvent } from '../../agents/events.ts';
import type { ToolAccess } from '../../agents/tools/tool.ts';
import type { Spender } from '../../agents/usage/meter.ts';
import type { Context } from '../../base/context.ts';
import { type Deadline, withDeadline } from '../../base/deadline.ts';
import { EXIT_CODES } from '../../base/exit-codes.ts';
import { LIMITS } from '../../base/limits.ts';
import { withJobRecord } from '../../base/processes/job-record.ts';
import { explain } from '../../base/refusal.ts';
import { plural, randomId, trimOutput } from '../../base/text.ts';
import type { Prompt } from '../prompt/build-prompt.ts';
import { isSilence, mayBecomeSilence } from '../silence.ts';
import { type Answer, type Question, TIMED_OUT } from './question.ts';

/** A local model has no idle limit, and one that never ends would hold up its chat for good. */
const MODEL_SECONDS = 15 * 60;
const TOO_LATE = new EngineFailure(TIMED_OUT, EXIT_CODES.timed_out);

/** Adds the agent's grants, and pauses the deadline while the person decides on an approval. */
function accessFor(agent: Agent, tools: ToolAccess | undefined, deadline: Deadline): ToolAccess | undefined {
  if (!tools) return undefined;
  const { allow, approve } = tools;
  return {
    ...tools,
    allow: [...allow, ...(agent.allow ?? [])],
    approve: approve && ((request): ReturnType<typeof approve> => deadline.paused(() => approve(request))),
  };
}

/** Collects a reply, and holds back its streaming for as long as it may turn out to be a silence token. */
class Reply {
  text = '';
  #shown = false;

  constructor(private readonly show: (piece: string) => void) {}

  add(piece: string): void {
    if (this.text.length + piece.length > LIMITS.turnChars) {
      throw new Error(`the reply is longer than ${plural(LIMITS.turnChars, 'character')}`);
    }
    this.text += piece;
    if (this.#shown) this.show(piece);
    else if (piece.trim() !== '' && !mayBecomeSilence(this.text)) this.#showAll();
  }

  /** Removes `text` from the end, since it turned out to be reasoning. */
  retract(text: string): void {
    this.text = this.text.slice(0, this.text.length - text.length);
    this.#shown &&= this.text.trim() !== '';
  }

  finish(): Answer {
    if (this.text.trim() === '') throw new EngineFailure('the engine gave an empty answer');
    const silent = isSilence(this.text);
    if (!silent && !this.#shown) this.#showAll();
    return { ok: true, reply: trimOutput(this.text), silent };
  }

  #showAll(): void {
    this.#shown = true;
    this.show(this.text);
  }
}

/** Has the agent answer one prompt. Stores nothing, and throws nothing. */
export async function generateReply(
  context: Context,
  agent: Agent,
  { request }: Prompt,
  { chat, asker, tools, timeout, signal, onEvent, ownsProcess, job = randomId() }: Question,
): Promise<Answer> {
  const reply = new Reply((text) => onEvent?.({ type: 'text', text }));
  const idle = tools?.allow.length ? idleGrantsNote(agent) : undefined;
  if (idle) onEvent?.({ type: 'note', text: idle });
  const spender: Spender = {
    source: asker ? 'ask' : 'webhook',
    chat: context.settings.sessions.enabled ? chat : undefined,
  };
  const seconds = timeout ?? agent.timeout ?? (agent.engine.kind === 'model' ? MODEL_SECONDS : undefined);
  try {
    await withDeadline({ seconds, late: TOO_LATE, signal }, async (deadline) => {
      const emit = (event: EngineEvent): void => {
        try {
          if (event.type === 'retract') reply.retract(event.text);
          if (event.type === 'text') reply.add(event.text);
          else onEvent?.(event);
        } catch (error) {
          deadline.abort(error);
        }
      };
      const cwd = agent.guest ? '/' : context.cwd();
      const access = accessFor(agent, tools, deadline);
      const work = { ...request, cwd, job, spender, signal: deadline.signal, emit, tools: access };
      const answer = (end?: () => Promise<void>): Promise<void> =>
        runAgent(context.settings, agent, work).finally(async () => {
          // The person's own command may mean to leave something running.
          if (agent.engine.kind !== 'command' || deadline.signal.aborted) await end?.();
        });
      await (ownsProcess ? withJobRecord(context, job, answer) : answer());
      deadline.signal.throwIfAborted();
    });
    return reply.finish();
  } catch (error) {
    if (signal?.aborted) return { ok: false, error: 'Cancelled.', exitCode: EXIT_CODES.cancelled };
    return { ok: false, error: explain(error).message, exitCode: exitCodeOf(error) };
  }
}

import type { EngineEvent, Message } from '../../agents/events.ts';
import { trimOutput } from '../../base/text.ts';
import type { ApprovalRequest } from '../../gates/approval.ts';
import type { Outcome } from '../run.ts';

/** One line of a run's log. */
export type RunEvent =
  | EngineEvent
  | { type: 'start'; attempt: number; engine: string }
  /** Words from the person: a follow-up, or a message sent to the live run. */
  | { type: 'message'; text: string }
  | ({ type: 'approval'; state: 'asked' | 'approved' | 'denied'; reason?: string } & ApprovalRequest)
  | { type: 'end'; outcome?: Outcome; error?: string; exitCode?: number };

export type LoggedEvent = RunEvent & { ts: number };

/** A finished attempt's result is its text after the last tool call. An interrupted one keeps all its text. */
export function resultOf(events: Iterable<RunEvent>, finished: boolean): string {
  let text = '';
  let answerStart = 0;
  for (const event of events) {
    if (event.type === 'text') text += event.text;
    if (event.type === 'retract') text = text.slice(0, text.length - event.text.length);
    if (event.type === 'tool_result') answerStart = text.length;
  }
  return (finished && trimOutput(text.slice(answerStart))) || trimOutput(text);
}

function spoken(event: RunEvent): Message | undefined {
  switch (event.type) {
    case 'message':
      return { role: 'user', text: event.text };
    case 'text':
      return { role: 'assistant', text: event.text };
    case 'tool_call':
      return { role: 'assistant', text: `\n(I used the tool ${event.name}: ${event.summary})\n` };
    case 'tool_result':
      return { role: 'assistant', text: `(It ${event.ok ? 'returned' : 'failed'}:\n${event.output})\n` };
    default:
      return undefined;
  }
}

/** Without this, a model would take a command that never ran, or ran halfway, for done. */
const CUT_OFF: Message = { role: 'assistant', text: '(That was interrupted, and may not have happened.)\n' };

/** Earlier attempts as a conversation that any engine can be given. */
export function historyOf(events: Iterable<RunEvent>): Message[] {
  const messages: Message[] = [];
  let calling = false;
  for (const event of events) {
    const message: Message | undefined = event.type === 'end' && calling ? { ...CUT_OFF } : spoken(event);
    if (message) calling = event.type === 'tool_call';
    const last = messages.at(-1);
    if (message?.role === 'assistant' && last?.role === 'assistant') last.text += message.text;
    else if (message) messages.push(message);
    else if (event.type === 'retract' && last) last.text = last.text.slice(0, last.text.length - event.text.length);
  }
  return messages.map(({ role, text }) => ({ role, text: trimOutput(text) })).filter(({ text }) => text !== '');
}

import { AFTER_TOOLS } from '../agents/engines/model/conversation.ts';
import { CARRY_ON } from '../runs/resume-subagent.ts';
import { LIVE, SMALL_TALK } from './chats.ts';
import { improvise, quoted } from './improvise.ts';
import { type Script, type Step, stepOf, TASKS } from './scripts.ts';

export interface Message {
  role: string;
  content: string | null;
}

export type Turn = Step & { failure?: Script['failsOnce'] };

const SCRIPTS: Script[] = [...Object.values(TASKS), ...Object.values(LIVE), ...SMALL_TALK];

/**
 * The last question, without the speaker's label that prompts put before it. The engine joins turns of one role with a
 * blank line. A resume without a message is skipped, so that the original task is found.
 */
function cueIn(messages: Message[]): string {
  const asked = messages.flatMap(({ role, content }) => (role === 'user' && content?.trim().split('\n\n')) || []);
  return asked.findLast((text) => text !== CARRY_ON)?.replace(/^\[(operator|user|Task|".*?")\]\s/, '') ?? '';
}

/** Picks the model's next turn from the conversation alone, so that any number of runs can go on at once. */
export class ScriptedModel {
  readonly #failed = new Set<Script>();

  next(messages: Message[], tools: string[]): Turn {
    // A message that the user sent to a run while it worked. It does not start a new script.
    const isAside = (index: number): boolean => messages[index - 1]?.content === AFTER_TOOLS;
    const start = messages.findLastIndex(({ role }, index) => role === 'user' && !isAside(index));
    const cue = cueIn(messages.slice(0, start + 1));
    const script = SCRIPTS.find((each) => each.cue === cue) ?? improvise(cue, tools);
    const outputs = messages.slice(start).flatMap(({ role, content }) => (role === 'tool' ? [content ?? ''] : []));
    const step = stepOf(script, outputs);
    if (script.failsOnce && !step.call && !this.#failed.has(script)) {
      this.#failed.add(script);
      return { ...step, failure: script.failsOnce };
    }
    if (!isAside(messages.length - 1)) return step;
    const heard = `I have your message, ${quoted(messages.at(-1)?.content ?? '')}, and will carry on.`;
    return { ...step, text: step.text ? `${heard}\n\n${step.text}` : heard };
  }
}

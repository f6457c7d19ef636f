import * as v from 'valibot';
import { defineTool, type Tool, type ToolResult } from '../agents/tools/tool.ts';
import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import type { OwnChat } from './own-chat.ts';

const CALLS_PER_ANSWER = 5;

const text = (description: string): v.GenericSchema<string> => v.pipe(v.string(), v.description(description));

/** `delegate` and `remind`, for one answer. What they do is loaded only when one is called. */
export function ownerTools(context: Context, own: OwnChat): Tool[] {
  let done = 0;
  async function counted(work: () => Promise<string>): Promise<ToolResult> {
    if (done >= CALLS_PER_ANSWER) {
      throw new Refusal(
        'busy',
        `one answer can start ${CALLS_PER_ANSWER} sub-agents and reminders`,
        'Say what is left.',
      );
    }
    const output = await work();
    done++;
    return { ok: true, summary: output, output };
  }
  const delegate = defineTool({
    name: 'delegate',
    description:
      own.from === 'bridge'
        ? "Start a sub-agent, which has files and a shell on the person's machine. Returns at once; its result comes to this chat later."
        : 'Start a sub-agent for long work that the person wants done in the background. Its result comes to this chat later.',
    input: v.object({ task: text('Complete on its own') }),
    summary: ({ task }) => `delegate ${task}`,
    run: ({ task }) => counted(async () => (await import('./chat-runs.ts')).startRun(context, own, task, 'model')),
  });
  const remind = defineTool({
    name: 'remind',
    description: 'Send a fixed text to this chat once, later.',
    input: v.object({ when: text('Like "in 20m" or "tomorrow 9am"'), text: v.string() }),
    summary: ({ when, text }) => `remind ${when}: ${text}`,
    run: ({ when, text }) =>
      counted(async () => (await import('./reminders.ts')).addReminder(context, own.chat, when, text)),
  });
  // Not `settings.subagents`, in which one bad value would cost the chat its answer.
  return context.settings.variables.flag('SUBAGENT_ENABLED', true) ? [delegate, remind] : [remind];
}

import * as v from 'valibot';
import { defineTool, type Tool, type ToolResult } from '../agents/tools/tool.ts';
import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { repeatGuard, type Started } from './earlier-try.ts';
import type { OwnChat } from './own-chat.ts';

const CALLS_PER_ANSWER = 5;

const described = (description: string): v.GenericSchema<string> => v.pipe(v.string(), v.description(description));

/** `delegate` and `remind`, for one answer. What they do is loaded only when one is called. */
export function ownerTools(context: Context, own: OwnChat): Tool[] {
  let done = 0;
  const guards = new Map<string, ReturnType<typeof repeatGuard>>();

  /** Does a call's `work`, unless this answer has reached its limit or an earlier try has already done it. */
  async function start(
    tool: string,
    text: string,
    startedFor: (requestId: string) => Started[],
    work: () => Promise<string>,
  ): Promise<ToolResult> {
    if (done >= CALLS_PER_ANSWER) {
      const message = `one answer can start ${CALLS_PER_ANSWER} sub-agents and reminders`;
      throw new Refusal('busy', message, 'Say what is left.');
    }
    // Created at the tool's first call, so that it counts only what earlier tries started.
    const guard = guards.get(tool) ?? repeatGuard(own.requestId ? startedFor(own.requestId) : []);
    guards.set(tool, guard);
    const repeat = guard(text);
    const output = repeat ?? (await work());
    if (!repeat) done++;
    return { ok: true, summary: output, output };
  }

  const delegate = defineTool({
    name: 'delegate',
    description:
      own.from === 'bridge'
        ? "Start a sub-agent, which has files and a shell on the person's machine. Returns at once; its result comes to this chat later."
        : 'Start a sub-agent for long work that the person wants done in the background. Its result comes to this chat later.',
    input: v.object({ task: described('Complete on its own') }),
    summary: ({ task }) => `delegate ${task}`,
    async run({ task }): Promise<ToolResult> {
      const { runLine, runsOfRequest, startRun } = await import('./chat-runs.ts');
      const startedFor = (id: string): Started[] =>
        runsOfRequest(context, id).map((run) => ({ text: run.task, line: runLine(run) }));
      return start('delegate', task, startedFor, () => startRun(context, own, task, 'model'));
    },
  });
  const remind = defineTool({
    name: 'remind',
    description: 'Send a fixed text to this chat once, later.',
    input: v.object({ when: described('Like "in 20m" or "tomorrow 9am"'), text: v.string() }),
    summary: ({ when, text }) => `remind ${when}: ${text}`,
    async run({ when, text }): Promise<ToolResult> {
      const { addReminder, reminderLine, remindersOfRequest } = await import('./reminders.ts');
      const startedFor = (id: string): Started[] =>
        remindersOfRequest(context, id).map((each) => ({ text: each.reminder ?? '', line: reminderLine(each) }));
      return start('remind', text, startedFor, () => addReminder(context, own, when, text));
    },
  });
  // Not `settings.subagents`, which throws on any bad sub-agent setting and would fail the whole answer.
  return context.settings.variables.flag('SUBAGENT_ENABLED', true) ? [delegate, remind] : [remind];
}

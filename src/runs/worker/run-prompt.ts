import type { Agent } from '../../agents/agent.ts';
import type { Background, EngineRequest } from '../../agents/engines/engine.ts';
import type { Message } from '../../agents/events.ts';
import type { Context } from '../../base/context.ts';
import { firstChars, lastChars, oneLine } from '../../base/text.ts';
import { taskPrompt } from '../../chats/prompt/task-prompt.ts';
import { turnLine } from '../../chats/speakers.ts';
import { fateOf } from '../queue/dependencies.ts';
import { lookAtRun, readResult } from '../read-subagent.ts';
import { historyOf } from '../record/run-events.ts';
import { readRunLog } from '../record/run-log.ts';
import { logPath, runPath } from '../record/run-store.ts';
import { attachedChat, type Run } from '../run.ts';

/** How much of its earlier attempts a resumed run is given. The newest part is kept. */
const HISTORY_CHARS = 100_000;
const HISTORY_LOG_BYTES = 8 * 1024 * 1024;
const RESULTS_CHARS = 100_000;
const HOW_TO_STAY_QUIET =
  '[Routine]\nYour answer is sent to a chat for you. If there is nothing to tell, answer exactly NO_REPLY, and nothing is sent.\n\n';

function earlierWork(context: Context, run: Run): Message[] {
  const log = logPath(context, run.id);
  const logged = historyOf(readRunLog(log, Math.max(0, (run.attempt.log_start ?? 0) - HISTORY_LOG_BYTES)));
  const all = run.earlier_result ? [{ role: 'assistant', text: run.earlier_result }, ...logged] : logged;
  const kept: Message[] = [];
  let room = HISTORY_CHARS;
  for (const { role, text } of all.reverse()) {
    if (room <= 0) break;
    kept.unshift({ role, text: lastChars(text, room) });
    room -= text.length;
  }
  return kept;
}

/** The task, preceded by the results of the runs in `after`, which share RESULTS_CHARS equally. */
function briefing(context: Context, { task, after = [], routine_id, send }: Run, earlierChanges: string): string {
  const results = after.map((id) => {
    const run = lookAtRun(context, id).value;
    const whole = run ? readResult(context, run) : '';
    const fitting = firstChars(whole, Math.floor(RESULTS_CHARS / after.length));
    const name = `sub-agent ${id}${run ? ` ("${firstChars(oneLine(run.task), 200)}")` : ''}`;
    const fate = run?.status === 'done' ? '' : `, which ${fateOf(run)}`;
    return `[Result of ${name}${fate}]\n${fitting}${fitting.length < whole.length ? '\n[Cut here.]' : ''}\n\n`;
  });
  return `${routine_id && send ? HOW_TO_STAY_QUIET : ''}${results.join('')}${earlierChanges}[Task]\n${task}`;
}

/**
 * The chat's context is read again for each attempt and never logged, so a resume does not see turns that were reset.
 */
export async function runPrompt(
  context: Context,
  run: Run,
  agent: Agent,
  earlierChanges: string,
): Promise<Pick<EngineRequest, keyof Background | 'refit' | 'message' | 'prompt' | 'transcript'>> {
  const headed = briefing(context, run, earlierChanges);
  const task = run.after || (run.routine_id && run.send) ? headed : run.task;
  const { preamble, ...first } = await taskPrompt(context, {
    chat: attachedChat(run),
    agent,
    task,
    runId: run.id,
    sends: run.send,
  });
  const { history, message } = first;
  const followUp = run.attempt.follow_up;
  const transcript = { path: runPath(context.settings.paths.subagents, run.id, 'messages'), from: history.length };
  if (followUp === undefined) return { ...first, transcript, prompt: preamble ? preamble + headed : task };
  const work = earlierWork(context, run);
  const soFar = work.length > 0 ? `[Work so far]\n${work.map(turnLine).join('\n')}\n\n` : '';
  return {
    ...first,
    history: [...history, { role: 'user', text: message }, ...work],
    transcript,
    message: followUp,
    prompt: `${preamble}${headed}\n\n${soFar}[Message]\n${followUp}`,
  };
}

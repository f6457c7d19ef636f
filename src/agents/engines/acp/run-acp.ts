import { waitAtMost, withDeadline } from '../../../base/deadline.ts';
import { explain } from '../../../base/refusal.ts';
import type { Settings } from '../../../base/settings/settings.ts';
import { waitUntil } from '../../../base/wait.ts';
import { EngineFailure, type EngineRequest, quotedCause } from '../engine.ts';
import type { ProgramSetup } from '../program-engine.ts';
import { AgentProcess } from './agent-process.ts';
import type { Conversation } from './conversation.ts';
import { installLine, knownAgentIn, type Partner } from './known-agents.ts';
import { notProtocolFailure, Wire } from './wire.ts';

const START_SECONDS = 120;
const CANCEL_SECONDS = 1;
const EXIT_MS = 500;
const AUTH_REQUIRED = -32_000;
const NOT_FOUND_EXIT = 127;

/** A JSON-RPC error from the agent. The cause is often in `data`, under a generic "Internal error". */
function answeredFailure({ name, known }: Partner, error: Error & { code: number; data?: unknown }): EngineFailure {
  const data = Object(error.data);
  const details = [error.data, data.details, data.message].find((each) => typeof each === 'string') ?? '';
  const cause = `${error.message}${error.message.includes(details) ? '' : `: ${details}`}`.replace(/\.$/, '');
  if (error.code !== AUTH_REQUIRED) return new EngineFailure(`${name} failed: ${cause}`);
  return new EngineFailure(
    `${name} needs a login${quotedCause(cause)}. ${known?.login ?? 'Run it yourself and log in.'}`,
  );
}

async function failureOf(error: unknown, partner: Partner, program: AgentProcess, stray?: string): Promise<unknown> {
  if (error instanceof EngineFailure) return error;
  if (error instanceof Error && 'code' in error && typeof error.code === 'number')
    return answeredFailure(partner, Object.assign(error, { code: error.code }));
  const { name, known } = partner;
  if (!(await waitUntil(() => !program.running, EXIT_MS, 5)))
    return new EngineFailure(`${name} failed: ${explain(error).message}${program.lastWords}`);
  const code = await program.exited;
  if (stray !== undefined && (code === 0 || !program.lastWords)) return notProtocolFailure(name, stray);
  const install = code === NOT_FOUND_EXIT && known ? `. Install it: ${installLine(known)}` : '';
  return new EngineFailure(
    `${name} exited with code ${code} before it had answered${program.lastWords}${install}`,
    code || 1,
  );
}

/** Runs an agent that speaks the Agent Client Protocol. Nothing that it started outlives this call. */
export async function runAcp(
  settings: Settings,
  { name, command, model, setup }: { name: string; command: string; model?: string; setup: Required<ProgramSetup> },
  given: EngineRequest,
): Promise<void> {
  given.signal.throwIfAborted();
  const known = knownAgentIn(command);
  const partner = { name, known, model };
  const program = new AgentProcess(command, { ...setup, env: { ...setup.env, ...known?.askingEnv } }, given.job);
  const late = new EngineFailure(`${name} did not start in ${START_SECONDS} s`);
  let conversation: Conversation | undefined;
  let wire: Wire | undefined;
  try {
    await withDeadline({ seconds: START_SECONDS, late, signal: given.signal }, async ({ signal, abort, paused }) => {
      const unlessStopped = <T>(work: Promise<T>): Promise<T> => waitAtMost({ late, signal }, work);
      // Its stdout may stay open after it has exited, if a child has inherited it.
      void program.exited.then(() => setTimeout(() => abort(new Error('it exited')), EXIT_MS).unref());
      wire = new Wire(program.child, name, {
        onLog: (line): void => given.emit({ type: 'stderr', text: `${line}\n` }),
        onNotProtocol: abort,
      });
      // The SDK loads while the agent starts.
      const { Conversation } = await import('./conversation.ts');
      const talk = new Conversation(settings, partner, { ...given, cwd: setup.cwd, signal }, wire.stream);
      conversation = talk;
      const prompt = await unlessStopped(talk.open());
      // The deadline is only for starting.
      await paused(() => unlessStopped(talk.talk(prompt)));
    });
  } catch (error) {
    if (!given.signal.aborted) throw await failureOf(error, partner, program, wire?.stray);
    if (conversation) await waitAtMost({ seconds: CANCEL_SECONDS, late: error }, conversation.cancel());
    throw error;
  } finally {
    await program.end({ politely: wire?.hasSpoken === true });
  }
}

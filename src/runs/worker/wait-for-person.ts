import { randomId } from '../../base/text.ts';
import { sleep, waitUntil } from '../../base/wait.ts';
import type { ApprovalRequest, Decision } from '../../gates/approval.ts';
import { tellWhyStopped } from '../chat/tell-chat.ts';
import { mendRuns } from '../ending/mend-runs.ts';
import { giveUpSlot, takeSlotBack } from '../queue/step-aside.ts';
import { type Approval, inPhase, type Run, type Wait, withAttempt } from '../run.ts';
import { type LiveAttempt, POLL_MS } from './live-attempt.ts';

const SLOT_POLL_MS = 100;
const RETELL_MS = 2000;
/** The run that holds the slot may have been killed, and only mending frees that slot. */
const POLLS_PER_MEND = 20;

function setWait(live: LiveAttempt, wait: Wait | undefined): Promise<void> {
  return live.change((run) => {
    if (run.phase !== 'running' && run.phase !== 'waiting') return undefined;
    const { status, started, cancel_requested } = run;
    const atWork = { status, started, cancel_requested, deadline: live.deadlineFor(run) };
    return inPhase(run, wait ? { phase: 'waiting', ...atWork, wait } : { phase: 'running', ...atWork });
  });
}

/** Gives up the run's slot and pauses its timeout until `outcomeIn` finds the person's answer in the record. */
export function waitForPerson<T>(live: LiveAttempt, wait: Wait, outcomeIn: (run: Run) => T | undefined): Promise<T> {
  const { context, clock } = live;
  return clock.paused(async () => {
    await setWait(live, wait);
    let isTold = await tellWhyStopped(context, live.run);
    await giveUpSlot(context, live.run);
    const isOver = (): boolean => clock.signal.aborted || outcomeIn(live.run) !== undefined;
    while (!(await waitUntil(isOver, isTold ? Number.POSITIVE_INFINITY : RETELL_MS, POLL_MS))) {
      isTold = await tellWhyStopped(context, live.run);
    }
    clock.signal.throwIfAborted();
    const outcome = outcomeIn(live.run) as T;
    await setWait(live, { on: 'slot', since: context.now() });
    for (let polls = 1; !(await takeSlotBack(context, live.run)); polls++) {
      await (polls % POLLS_PER_MEND === 0 ? mendRuns(context) : sleep(SLOT_POLL_MS));
      clock.signal.throwIfAborted();
    }
    await setWait(live, undefined);
    // Queued runs that were kept back for this one may have room now.
    await mendRuns(context);
    return outcome;
  });
}

function decisionOn({ approved, for_good, reason }: Approval): Decision | undefined {
  if (approved === undefined) return undefined;
  return approved ? { approved, always: for_good } : { approved, reason };
}

/** The engine asks for one approval at a time. */
export async function askPerson(live: LiveAttempt, request: ApprovalRequest): Promise<Decision> {
  const asked = live.context.now();
  const approval: Approval = { ...request, id: randomId(), asked };
  live.note({ type: 'approval', state: 'asked', ...request });
  const decision = await waitForPerson(live, { on: 'approval', since: asked, approval }, ({ wait }) =>
    wait?.on === 'approval' ? decisionOn(wait.approval) : undefined,
  );
  const granted = decision.approved && decision.always ? request.always : undefined;
  if (granted) await live.change((run) => withAttempt(run, { allow: [...(run.attempt.allow ?? []), granted] }));
  const answer = decision.approved
    ? { state: 'approved' as const }
    : { state: 'denied' as const, reason: decision.reason };
  live.note({ type: 'approval', ...request, ...answer, detail: '', always: granted });
  return decision;
}

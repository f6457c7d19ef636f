import { Refusal } from '../../../base/refusal.ts';
import { type Decision, describeGrant } from '../../../gates/approval.ts';
import { readSettledSubagent } from '../../../runs/ending/settle-run.ts';
import type { Approval } from '../../../runs/run.ts';
import { answerApproval, requireApproval } from '../../../runs/steer-subagent.ts';
import { askForApproval, canAsk, requestLines } from '../../approval-prompt.ts';
import type { Call } from '../../call.ts';
import type { Command, Exit } from '../../command.ts';
import { print, warn } from '../../output.ts';

const REQUEST_OPTION = { request: { value: 'REQUEST', help: 'Answer only this request, and no later one' } };

async function waitingRequest(call: Call): Promise<{ id: string; approval: Approval }> {
  const run = await readSettledSubagent(call.context, call.arg('ID'));
  return { id: run.id, approval: requireApproval(run, call.option('request')?.trim().toLowerCase()) };
}

/** Shows the request and asks for confirmation, unless `--request` names it or there is no terminal. */
async function confirmed(call: Call, approval: Approval): Promise<Decision | undefined> {
  const always = call.has('always');
  if (call.has('request') || !canAsk()) return { approved: true, always };
  return askForApproval(approval, { always });
}

export const APPROVAL_COMMANDS: Command[] = [
  {
    name: 'approve',
    summary: 'Allow what a run is waiting on; a terminal shows it first',
    args: ['ID'],
    options: {
      always: { help: 'Also allow all writes, or commands that start the same, for the rest of the run' },
      ...REQUEST_OPTION,
    },
    examples: ['subagent approve 3f9a1c', 'subagent approve 3f9a1c --always'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const { id, approval } = await waitingRequest(call);
      const decision = await confirmed(call, approval);
      if (!decision?.approved) {
        throw new Refusal('conflict', `sub-agent ${id} is still waiting`, `To refuse it: subagent deny ${id} [REASON]`);
      }
      await answerApproval(call.context, id, decision, approval.id);
      print(`Approved for ${id}: ${approval.summary}`, requestLines(approval));
      if (decision.always && approval.always)
        print(`Allowed for the rest of the run: ${describeGrant(approval.always)}`);
      else warn(decision.always && 'That counts once: no standing grant fits this request.');
    },
  },
  {
    name: 'deny',
    summary: 'Refuse what a run is waiting on, and tell the model why; the run goes on without it',
    args: ['ID', '[REASON...]'],
    options: REQUEST_OPTION,
    examples: ['subagent deny 3f9a1c "Use the staging database"'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const { id, approval } = await waitingRequest(call);
      await answerApproval(call.context, id, { approved: false, reason: call.optionalArg('REASON') }, approval.id);
      print(`Denied for ${id}: ${approval.summary}`, requestLines(approval));
    },
  },
];

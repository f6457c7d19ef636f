import { existsSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { servicePath } from '../../base/processes/service-file.ts';
import { plural, shellWord } from '../../base/text.ts';
import { listRoutines } from '../../routines/list-routines.ts';
import { stoppedBridge, webhookStatus } from '../../webhook/webhook-status.ts';
import { advice, editCommand, type Finding, problem } from './finding.ts';

const GROUPS = { webhook: 'arka webhook', scheduler: 'arka routines' } as const;

function died(context: Context, name: keyof typeof GROUPS, pid: string | number): Finding {
  const output = servicePath(context.settings.paths.cache, name, 'out');
  const text = `The ${name} (pid ${pid}) died.${existsSync(output) ? ` Its output is in ${output}` : ''}`;
  return problem('service', text, `${GROUPS[name]} serve --background`, `${GROUPS[name]} stop`);
}

export function checkWebhook(context: Context): Finding[] {
  const { state, pid, enabled, token_set } = webhookStatus(context);
  if (state === 'dead') return [died(context, 'webhook', pid)];
  if (state === 'running' && stoppedBridge(context)) {
    return [advice('service', 'The Telegram bridge is not running.', 'arka webhook telegram')];
  }
  if (!enabled || state === 'running') return [];
  return token_set
    ? [advice('service', 'The webhook is on, and is not running.', 'arka webhook serve --background')]
    : [problem('setting', 'WEBHOOK_ENABLED is on, and WEBHOOK_TOKEN is not set.', 'arka webhook init')];
}

export function checkRoutines(context: Context): Finding[] {
  const { env, paths } = context.settings;
  const { routines, scheduler } = listRoutines(context);
  const enabled = routines.filter(({ routine }) => routine.enabled);
  const findings = enabled.flatMap(({ routine: { id }, problem: why }) => {
    const fixes = [editCommand(env, paths.routines), `arka routines disable ${shellWord(id)}`];
    return why ? problem('routine', `Routine ${id} cannot run: ${why}`, ...fixes) : [];
  });
  if (scheduler.state === 'dead') return [died(context, 'scheduler', scheduler.pid), ...findings];
  const idle = enabled.filter((view) => view.runner === 'nobody' && !view.problem).length;
  const text = `The scheduler is off, so nothing will run ${plural(idle, 'enabled routine')}.`;
  return idle > 0 ? [...findings, advice('service', text, 'arka routines serve --background')] : findings;
}

import type { Overview } from '../../../app/overview/overview.ts';
import { attachedChat, isActive, type Run } from '../../../runs/run.ts';
import { selectedIn } from '../../list.ts';
import type { Link, Selection } from '../../situation.ts';
import { toChat } from '../sessions/list.ts';
import { runList } from './list.ts';

export function linkToChat(overview: Overview, run: Run): Link | undefined {
  const chat = attachedChat(run);
  const link = chat && toChat(overview, chat);
  return link && { ...link, turn: (turn) => turn.run_id === run.id };
}

export function linkFromRun(selection: Selection): Link | undefined {
  const run = selectedIn(selection, runList);
  if (run?.attempt.worker && isActive(run))
    return { label: 'process', pane: 'processes', key: String(run.attempt.worker.pid) };
  return run?.routine_id ? { label: 'routine', pane: 'routines', key: run.routine_id } : undefined;
}

import type { Overview } from '../../../app/overview/overview.ts';
import type { Turn } from '../../../chats/turn.ts';
import { requestIdOf } from '../../../webhook/webhook.ts';
import type { Link, Selection } from '../../situation.ts';
import { toRun } from '../subagents/list.ts';
import { toRequest } from '../webhook/list.ts';
import { turnsIn } from './transcript.ts';

function fromTurn({ deliveries }: Overview, turn: Turn | undefined): Link | undefined {
  if (turn?.run_id) return toRun(turn.run_id);
  const delivery = turn?.request_id && deliveries.find((each) => requestIdOf(each) === turn.request_id);
  return delivery ? toRequest(delivery) : undefined;
}

/** Of the marked turn, or else of those in view, the newest that leads anywhere wins. */
export function linkFromChat({ overview, ui }: Selection, source: unknown, inView: string[]): Link | undefined {
  const meant = new Set(ui.marked === undefined ? inView.map((key) => key.split('/')[0]) : [ui.marked]);
  return fromTurn(
    overview,
    turnsIn(source).findLast((turn) => meant.has(turn.turn_id) && fromTurn(overview, turn)),
  );
}

import type { Overview } from '../../../app/overview/overview.ts';
import type { Turn } from '../../../chats/turn.ts';
import { requestIdOf } from '../../../webhook/webhook.ts';
import type { Link, Selection } from '../../situation.ts';
import { toRun } from '../subagents/list.ts';
import { toRequest } from '../webhook/list.ts';
import { turnsIn } from './transcript.ts';
import { turnIdOfBlock } from './turn-blocks.ts';

function fromTurn({ deliveries }: Overview, turn: Turn | undefined): Link | undefined {
  if (turn?.run_id) return toRun(turn.run_id);
  const delivery = turn?.request_id && deliveries.find((each) => requestIdOf(each) === turn.request_id);
  return delivery ? toRequest(delivery) : undefined;
}

/** The link of the marked turn, or else of the newest turn in view that has one. */
export function linkFromChat({ overview, ui }: Selection, source: unknown, inView: string[]): Link | undefined {
  const ids = new Set(ui.marked === undefined ? inView.map(turnIdOfBlock) : [ui.marked]);
  const turn = turnsIn(source).findLast((each) => ids.has(each.turn_id) && fromTurn(overview, each));
  return fromTurn(overview, turn);
}

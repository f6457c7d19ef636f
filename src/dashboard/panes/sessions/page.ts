import { plural, trimOutput, withCommas } from '../../../base/text.ts';
import { isTurn, type Reset } from '../../../chats/history/entries.ts';
import { type Session, sessionChat, undoableCount } from '../../../chats/session.ts';
import { isPrivateIn } from '../../../chats/turn.ts';
import { memoFor } from '../../memo.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import { type Block, fixedBlock } from '../../pages/viewport.ts';
import { chatCost } from '../../text/costs.ts';
import { chatName, clockTime, dotted, hanging, safeLine } from '../../text/format.ts';
import { fit, wrap } from '../../text/width.ts';
import { fingerprintOf, isPaused } from './list.ts';
import type { Transcript } from './transcript.ts';
import { indented, roleLabel, turnBlocks } from './turn-blocks.ts';

function resetBlocks({ reason, ts }: Reset, { theme, width, now }: PageLook): Block[] {
  const words = `── reset · ${clockTime(ts, now)}${reason === 'manual' ? '' : ` · ${safeLine(reason)}`} `;
  const line = theme.warn(fit(words + '─'.repeat(width), width, { ellipsis: '' }));
  return [fixedBlock(`reset ${ts}/gap`, ['']), fixedBlock(`reset ${ts}`, [line])];
}

/** What follows the last turn: a reply that is being written, a failure, or a hint for an empty chat. */
function ending({ session, listed }: Transcript, look: PageLook): Block[] {
  const { overview, theme, width, key } = look;
  const draft = overview.drafts.size > 0 ? overview.drafts.get(fingerprintOf(listed)) : undefined;
  if (draft !== undefined) {
    const heading = dotted(theme, roleLabel('assistant', theme), theme.muted('typing…'));
    return [fixedBlock('draft', ['', heading]), ...indented('draft', `${trimOutput(draft)}▌`, 'markdown', look)];
  }
  if (session.unanswered) {
    const failure = hanging(theme.bad('✗ '), `No reply: ${safeLine(session.unanswered.reason)}`, width);
    return [fixedBlock('failure', ['', ...failure])];
  }
  if (session.history.current > 0) return [];
  const undoable = undoableCount(session);
  const words =
    undoable > 0
      ? `The agent starts afresh. ${key('undo', `brings back ${plural(undoable, 'turn')}.`)}`
      : `No turns yet. ${key('push', `pushes one, and ${key('ask', 'asks the agent.')}`)}`;
  return [fixedBlock('empty', wrap(words, width))];
}

export function sessionTitle(session: Session): string {
  const label = chatName(sessionChat(session));
  return session.title ? `${label} — ${safeLine(session.title)}` : label;
}

/** The fixed header: whether the chat is paused, and its agent and model. */
function head({ session: { agent, model }, listed }: Transcript, look: PageLook, reply: string): string[] {
  const { overview, theme, width, key } = look;
  const paused = dotted(theme, theme.warn('○ paused'), key(reply, 'reply'), key('pause', 'unpause'));
  const chosen = dotted(theme, agent && `agent ${safeLine(agent)}`, model && `model ${safeLine(model)}`);
  return [isPaused(overview, listed.chat) && paused, chosen && theme.muted(chosen)].flatMap((line) =>
    line ? wrap(line, width) : [],
  );
}

/** `reply` is the id of the binding that replies, which is another in Needs you. */
export function transcriptPage(
  transcript: Transcript,
  marked: string | undefined,
  look: PageLook,
  reply = 'reply',
): Page {
  const { session, pager, outgoing, isGuestChat } = transcript;
  const { theme, width, now } = look;
  const blocks = memoFor(pager.moments, [marked, outgoing, theme, width, Math.floor(now / 60)], () =>
    pager.moments
      .flatMap((moment) => {
        if (!isTurn(moment)) return resetBlocks(moment, look);
        const { turn_id: id } = moment;
        const isPrivate = isPrivateIn(moment, isGuestChat);
        return turnBlocks(moment, { marked: id === marked, isPrivate, outgoing: outgoing.get(id) }, look);
      })
      .slice(1),
  );
  const { turns, current } = session.history;
  const count = `${current < turns ? `${withCommas(current)} of ` : ''}${plural(turns, 'turn')}`;
  return {
    title: sessionTitle(session),
    note: [count, chatCost(look.overview, transcript.listed.chat)].filter(Boolean).join(' · '),
    head: head(transcript, look, reply),
    restsAt: 'end',
    window: pager,
    blocks: pager.atEnd ? [...blocks, ...ending(transcript, look)] : blocks,
  };
}

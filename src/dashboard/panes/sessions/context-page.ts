import { charCount, plural, withCommas } from '../../../base/text.ts';
import { roughSpan } from '../../../base/time.ts';
import { CONTEXT_CHARS, CONTEXT_TURNS, contextOf } from '../../../chats/chat-context.ts';
import { idleResetAt, type Session } from '../../../chats/session.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import { fixedBlock } from '../../pages/viewport.ts';
import { clockTime, facts, progressBar, safeLine } from '../../text/format.ts';
import { proseBlocks } from '../../text/prose.ts';
import { fit } from '../../text/width.ts';
import { rolePaint, sessionTitle } from './page.ts';

function idleNote(session: Session, { overview, now, theme }: PageLook): string {
  const { idleMinutes } = overview.settings;
  const due = idleResetAt(session, idleMinutes);
  if (due === undefined) return idleMinutes > 0 ? `after ${idleMinutes} min without a turn` : 'never';
  return due > now
    ? `in ${roughSpan(due - now)}, at ${clockTime(due, now)}`
    : theme.warn('due: the next turn starts afresh');
}

/** Which turns the next prompt holds, which it leaves out, and the very text that a command engine is given. */
export function contextPage(session: Session, look: PageLook): Page {
  const { overview, now, theme, width } = look;
  const { sessionsEnabled: enabled, idleMinutes } = overview.settings;
  const { turns, text } = contextOf(session, { enabled, idleMinutes }, now);
  const cut = session.turns.length - turns.length;
  const chars = charCount(text);
  const why = turns.length === CONTEXT_TURNS ? `only the last ${CONTEXT_TURNS} go in` : 'they would not fit';
  const summary = facts(theme, width, [
    [
      'In',
      enabled ? `${plural(turns.length, 'turn')} of ${session.turns.length}` : theme.warn('nothing: sessions are off'),
    ],
    ['Cut', cut > 0 && `${plural(cut, 'turn')}${turns.length > 0 ? `: ${why}` : ''}`],
    [
      'Size',
      `${progressBar(chars / CONTEXT_CHARS, 10, theme.accent, theme)} ${withCommas(chars)} / ${withCommas(CONTEXT_CHARS)}`,
    ],
    ['Idle reset', idleNote(session, look)],
  ]);
  const firstListed = Math.max(0, cut - CONTEXT_TURNS);
  const rows = session.turns.slice(firstListed).map(({ role, text }, index) => {
    const [label, words] = [fit(safeLine(role), 9), safeLine(text)];
    const isCut = firstListed + index < cut;
    return fit(
      isCut
        ? theme.muted(`✗ cut ${label} ${words}`)
        : `${theme.good('✓ in ')} ${rolePaint(role, theme)(label)} ${words}`,
      width,
    );
  });
  const earlier = firstListed > 0 ? [theme.muted(`✗ cut ${plural(firstListed, 'earlier turn')}`)] : [];
  return {
    title: `Context of ${sessionTitle(session)}`,
    rests: 'start',
    blocks: [
      fixedBlock('turns', [...summary, '', ...earlier, ...rows, '', theme.bold('What the agent will see')]),
      ...proseBlocks('text', text || 'Only the next message.', text ? 'plain' : 'muted', width, theme),
    ],
  };
}

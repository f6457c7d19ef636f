import type { OutgoingState } from '../../../chats/outbox/outgoing.ts';
import { senderName } from '../../../chats/speakers.ts';
import { isSilentTurn, type StoredTurn, type Turn } from '../../../chats/turn.ts';
import type { PageLook } from '../../pages/page.ts';
import { type Block, fixedBlock } from '../../pages/viewport.ts';
import { clockTime, dotted, safeLine, shortId } from '../../text/format.ts';
import { type ProseStyle, proseBlocks } from '../../text/prose.ts';
import type { Theme } from '../../text/theme.ts';
import { fit, wrap } from '../../text/width.ts';

const NAME_COLUMNS = 24;

const OUTGOING: Record<OutgoingState, [words: string, tone: 'good' | 'warn' | 'bad' | 'muted']> = {
  queued: ['◌ queued', 'warn'],
  sent: ['✓ sent', 'good'],
  failed: ['✗ failed', 'bad'],
  dropped: ['⊘ dropped', 'muted'],
};

export function roleLabel(role: string, theme: Theme): string {
  const paint = role === 'user' ? theme.accent : role === 'assistant' ? theme.good : theme.warn;
  return theme.bold(paint(safeLine(role)));
}

/** A sender's name in its quotes, which it keeps however short it is cut. */
export function quotedName(sender: string, columns = NAME_COLUMNS): string {
  return `"${fit(safeLine(senderName({ sender })?.slice(1, -1) ?? ''), columns).trimEnd()}"`;
}

function speaker({ role, author, sender }: Turn, { theme, width }: PageLook): string | false {
  // It must fit the first line, since a wrapped name would start a line as a role does.
  if (sender) return quotedName(sender, Math.min(NAME_COLUMNS, width - role.length - 5));
  return author === 'person' && role !== 'system' && theme.bold('you');
}

/** Only a heading starts at the left edge, so no text can pass for one. */
export function indented(key: string, text: string, style: ProseStyle, look: PageLook, margin = ' '): Block[] {
  return proseBlocks(key, text, style, Math.max(1, look.width - 2), look.theme).map((block) => ({
    key: block.key,
    lines: () => block.lines().map((line) => `${margin} ${line}`),
  }));
}

interface TurnMarks {
  marked: boolean;
  isPrivate: boolean;
  outgoing: OutgoingState | undefined;
}

export function turnBlocks(turn: StoredTurn, { marked, isPrivate, outgoing }: TurnMarks, look: PageLook): Block[] {
  const { theme, width, now } = look;
  const [key, silent] = [turn.turn_id, isSilentTurn(turn)];
  const heading = (): string[] => {
    const line = dotted(
      theme,
      roleLabel(turn.role, theme),
      speaker(turn, look),
      isPrivate && theme.warn('private'),
      outgoing && theme[OUTGOING[outgoing][1]](OUTGOING[outgoing][0]),
      typeof turn.ts === 'number' && theme.muted(clockTime(turn.ts, now)),
      silent && theme.muted('∅ silent'),
      turn.run_id && theme.code(`sub-agent ${shortId(turn.run_id)}`),
      turn.withheld && theme.warn(`in no prompt: ${safeLine(turn.withheld)}`),
    );
    return marked ? wrap(`▸ ${line}`, width).map(theme.selected) : wrap(line, width);
  };
  // What a person typed is shown as typed.
  const style = silent ? 'muted' : turn.role === 'assistant' && turn.author !== 'person' ? 'markdown' : 'plain';
  const margin = isPrivate ? theme.warn('░') : ' ';
  return [fixedBlock(`${key}/gap`, ['']), { key, lines: heading }, ...indented(key, turn.text, style, look, margin)];
}

import { firstChars, harmless, longerThan, oneLine } from '../../base/text.ts';
import { localStamp, roughSpan } from '../../base/time.ts';
import { type Chat, chatLabel } from '../../chats/chat.ts';
import { ESC } from './sgr.ts';
import type { Theme } from './theme.ts';
import { fit, textWidth, wrap } from './width.ts';

/** Wider than any terminal, so that a huge text costs no more than a line of it. */
const LINE_CHARS = 400;

/** A colour code, with what `grep` and `tput` send along with one. */
const COLOUR = new RegExp(`(?:${ESC}\\(B)?${ESC}\\[[\\d;:]*m(?:${ESC}\\[K)?`, 'g');

/** A program's colours could hide its text or pass for the dashboard's own, so they are dropped. */
export function withoutColours(text: string): string {
  return text.includes(ESC) ? text.replace(COLOUR, '') : text;
}

/** Escapes the control characters in untrusted text. Newlines stay. */
export function safeText(text: string): string {
  return harmless(text).replaceAll('\t', '    ');
}

/** Untrusted text as one line, without colours or control characters. */
export function safeLine(text: string): string {
  return harmless(oneLine(firstChars(withoutColours(text.slice(0, LINE_CHARS * 20)), LINE_CHARS)));
}

/** `safeLine`, cut to `count` characters and an ellipsis. */
export function excerpt(text: string, count: number): string {
  const line = safeLine(text);
  return longerThan(line, count) ? `${firstChars(line, count)}…` : line;
}

/** `safeLine`, cut to at most `width` columns and not padded. */
export function clipped(text: string, width: number): string {
  return fit(safeLine(text), width).trimEnd();
}

/** A chat's real id. Its spaces and codes are kept, since they may be all that tells two chats apart. */
export function chatName(chat: Chat): string {
  return harmless(firstChars(chatLabel(chat), LINE_CHARS));
}

export function shortId(id: string): string {
  return safeLine(id.slice(0, 6));
}

export function age(seconds: number, now: number): string {
  if (seconds === 0) return '—';
  return now - seconds < 5 ? 'now' : roughSpan(now - seconds);
}

export function ago(seconds: number, now: number): string {
  return now - seconds < 1 ? 'just now' : `${roughSpan(now - seconds)} ago`;
}

/** The time of day, with the date if that is not today's. */
export function clockTime(seconds: number, now: number): string {
  const stamp = localStamp(seconds, ' ');
  const isToday = stamp.startsWith(localStamp(now).slice(0, 10));
  return stamp.slice(isToday ? 11 : 0, 16);
}

export function byteSize(bytes: number): string {
  return bytes < 1000 * 2 ** 20 ? `${Math.round(bytes / 2 ** 20)}M` : `${(bytes / 2 ** 30).toFixed(1)}G`;
}

export function dotted(theme: Theme, ...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(theme.muted(' · '));
}

/** Wraps text with a hanging indent, after a lead such as a bullet or a label. */
export function hanging(lead: string, text: string, width: number): string[] {
  const indent = textWidth(lead);
  return wrap(text, width - indent).map((line, index) => (index === 0 ? lead : ' '.repeat(indent)) + line);
}

/** Labelled values, one under another. Those without a value are left out. */
export function facts(theme: Theme, width: number, rows: [string, string | false | undefined][]): string[] {
  const shown = rows.filter((row): row is [string, string] => !!row[1]);
  const labelWidth = Math.max(0, ...shown.map(([label]) => label.length)) + 2;
  return shown.flatMap(([label, value]) => hanging(theme.muted(label.padEnd(labelWidth)), value, width));
}

/** One line with `right` at its right edge. `left` is cut if both do not fit. */
export function spread(left: string, right: string, width: number): string {
  const end = right && ` ${fit(right, Math.min(textWidth(right), Math.floor(width / 2)))}`;
  return fit(left, width - textWidth(end)) + end;
}

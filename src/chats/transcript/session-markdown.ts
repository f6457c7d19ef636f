import { localStamp } from '../../base/time.ts';
import { isTurn } from '../history/entries.ts';
import type { Moment } from '../history/timeline.ts';
import { defuse, senderName, standsIn } from '../speakers.ts';
import { isSilentTurn, type Turn } from '../turn.ts';
import { momentsOf, type Transcript } from './transcript.ts';

const CLOSED_FENCE = /^```\w*\n(?:(?! *```).*\n)*```$/gm;
/** A heading, a rule, a fence left open, or HTML: each could end the turn or swallow the next. */
const STRUCTURE = /^[\s>*+-]{0,8}(?:#{1,2}(?:\s|$)|[-=_*]+[ \t]*$|```|~~~)|<[a-z!/?]/im;

const plain = (text: string): string => text.replace(/[<[*`]/g, '\\$&');

function heading(turn: Turn, channel: string): string {
  const role = turn.role.charAt(0).toUpperCase() + turn.role.slice(1);
  const notes = [
    plain(senderName(turn) ?? ''),
    turn.when?.replace('T', ' '),
    turn.run_id && `sub-agent ${turn.run_id}`,
    standsIn(turn, channel) && 'written by you',
    turn.withheld ?? (turn.private && 'private'),
    isSilentTurn(turn) && 'silent',
  ];
  return `## ${[role, ...notes].filter(Boolean).join(' · ')}`;
}

/** A text with Markdown structure of its own is put in a block quote, so that it all stays under its heading. */
function body({ text, role }: Turn): string {
  const defused = defuse(text);
  if (!STRUCTURE.test(defused.replace(CLOSED_FENCE, ''))) return defused;
  const inert = role === 'user' ? defused.replace(/<(?=[a-z!/?])/gi, '&lt;') : defused;
  return `> ${inert.replace(/\r\n?|\n/g, '\n> ')}`;
}

function section(moment: Moment, channel: string): string {
  if (isTurn(moment)) return `${heading(moment, channel)}\n\n${body(moment)}`;
  return `## Reset · ${localStamp(moment.ts, ' ')} · ${moment.reason}`;
}

export function sessionMarkdown(transcript: Transcript): string {
  const title = `# ${transcript.key}${transcript.title ? ` — ${plain(transcript.title)}` : ''}`;
  return [title, ...momentsOf(transcript).map((moment) => section(moment, transcript.channel))].join('\n\n');
}

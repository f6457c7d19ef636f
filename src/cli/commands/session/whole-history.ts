import type { Damage } from '../../../base/files/damage.ts';
import { Refusal } from '../../../base/refusal.ts';
import { plural } from '../../../base/text.ts';
import { turnLine } from '../../../chats/speakers.ts';
import { readWholeTranscript } from '../../../chats/transcript/transcript.ts';
import { type Command, type Exit, JSON_OPTION, LIST_OPTIONS } from '../../command.ts';
import { print, printJson, stdout, warn, warnDamaged } from '../../output.ts';
import { CHAT, chatIn, nameOf, pointToNamesake } from './chat-arguments.ts';

export const WHOLE_HISTORY_COMMANDS: Command[] = [
  {
    name: 'search',
    summary: 'Find text in all transcripts; exits 1 if nothing has it',
    args: ['TEXT...'],
    options: LIST_OPTIONS,
    examples: ['arka session search deploy checklist'],
    async run(call): Promise<Exit> {
      const { gatherHits, searchSessions } = await import('../../../chats/search/search-sessions.ts');
      const limit = call.limit(50);
      const hurry = !call.has('json') && !call.has('limit');
      const options = { hurry, signal: stdout.closed, onDamage: (damage: Damage) => warnDamaged([damage]) };
      const found = searchSessions(call.context, call.arg('TEXT'), options);
      const { chats, cut } = await gatherHits(found, limit, ({ key, chat, title, matches }, first) => {
        if (call.has('json')) return;
        const lines = matches.map((match) => `  [${match.when ?? ''}] ${turnLine({ ...match, text: match.excerpt })}`);
        print(first && nameOf(key, chat), lines.length > 0 ? lines : `  Title: ${title}`);
      });
      warn(cut && `Showing the first ${plural(limit, 'chat')}. Use --limit N or --all for more.`);
      if (call.has('json')) printJson(chats);
      else warn(chats.length === 0 && 'No transcript has that text.');
      return chats.length === 0 ? 1 : 0;
    },
  },
  {
    name: 'export',
    summary: 'Print a whole chat as Markdown or JSON',
    args: CHAT,
    options: { format: { value: 'markdown|json', help: 'The format (default markdown)' }, ...JSON_OPTION },
    examples: ['arka session export cli default > chat.md'],
    async run(call): Promise<Exit> {
      const format = call.has('json') ? 'json' : (call.option('format')?.toLowerCase() ?? 'markdown');
      if (!['markdown', 'md', 'json'].includes(format)) throw new Refusal('usage', '--format takes markdown or json');
      const transcript = readWholeTranscript(call.context, chatIn(call));
      if (transcript.turn_count === 0) {
        pointToNamesake(call);
        throw new Refusal('not_found', `No turns in session ${transcript.key}.`, 'See `arka session list`.');
      }
      if (format === 'json') printJson(transcript);
      else print((await import('../../../chats/transcript/session-markdown.ts')).sessionMarkdown(transcript));
    },
  },
];

import type { Concern } from '../../../app/overview/concerns.ts';
import type { LogWindow } from '../../../runs/record/log-window.ts';
import { listIn } from '../../list.ts';
import { type Page, type PageLook, plainPage } from '../../pages/page.ts';
import type { Selection } from '../../situation.ts';
import { safeLine } from '../../text/format.ts';
import { routinePage } from '../routines/page.ts';
import { transcriptIn } from '../sessions/transcript.ts';
import { runPage } from '../subagents/page.ts';
import { webhookPage } from '../webhook/page.ts';
import { pausedPage, refusedPage, unsentPage } from './chats.ts';
import { concernList } from './list.ts';

function advice(concern: Concern, { overview, key }: PageLook): string[] {
  switch (concern.kind) {
    case 'damaged':
      return [
        `${safeLine(concern.damage.path)}: ${safeLine(concern.damage.reason)}.`,
        concern.byHand
          ? 'Edit the file. Its other routines still work.'
          : `You can repair it by hand. ${key('fix', 'moves it aside, whole, under another name.')}`,
      ];
    case 'stranded':
      return [
        `${safeLine(concern.folder)} holds sub-agents, routines or history, but Arka uses ${safeLine(overview.settings.cache)}.`,
        key('fix', 'merges them into the folder in use, and overwrites nothing.'),
      ];
    case 'bridge':
      return [concern.advice];
    case 'fault':
      return ['The dashboard shows what it last read, and tries again every few seconds.'];
    default:
      return ['Its process ended without cleaning up, as after a kill or a restart.', key('fix', 'starts it again.')];
  }
}

/** A concern about something that another pane lists gets that pane's page. */
export function concernPage({ lists, ui }: Selection, look: PageLook, source: unknown): Page | undefined {
  const concern = listIn(lists, concernList).selected;
  if (!concern) return undefined;
  if ('run' in concern) return runPage(concern.run, source as LogWindow | undefined, ui.marked, look);
  if (concern.kind === 'paused') return pausedPage(concern, transcriptIn(source), look);
  if (concern.kind === 'unsent') return unsentPage(concern, look);
  if (concern.kind === 'refused') return refusedPage(concern, look);
  if ('delivery' in concern) return webhookPage(concern.delivery, look, 'fix');
  if ('view' in concern) return routinePage(concern.view, look);
  const paragraphs = advice(concern, look).flatMap((line) => ['', line]);
  return plainPage('Needs you', look.width, [look.theme.bold(safeLine(concern.text)), paragraphs]);
}

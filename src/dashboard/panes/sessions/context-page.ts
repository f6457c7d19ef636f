import { plural, withCommas } from '../../../base/text.ts';
import { roughSpan } from '../../../base/time.ts';
import type { PromptPreview } from '../../../chats/answer/preview-prompt.ts';
import { usualAsker } from '../../../chats/answer/question.ts';
import { idleResetAt, type Session } from '../../../chats/session.ts';
import { revealDetail } from '../../actions/navigation.ts';
import { memoFor } from '../../memo.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import { type Block, fixedBlock } from '../../pages/viewport.ts';
import { FRESH_DETAIL } from '../../state.ts';
import { AsyncValue } from '../../store/async-value.ts';
import type { Store } from '../../store/store.ts';
import { progressBar } from '../../text/charts.ts';
import { clockTime, dotted, facts, safeLine, safeText } from '../../text/format.ts';
import { isPaused } from './list.ts';
import { sessionTitle } from './page.ts';
import { type Transcript, transcriptIn } from './transcript.ts';
import { indented } from './turn-blocks.ts';

export function toggleContext(store: Store): void {
  const page = store.ui.page === 'context' ? 'item' : 'context';
  // An agent's file may have been edited since the last look.
  const transcript = transcriptIn(store.scene.source);
  if (transcript) transcript.prompt = new AsyncValue();
  store.update({ ...FRESH_DETAIL, page });
  revealDetail(store);
}

/** Builds the preview for the context page, with the same code that builds real prompts. */
export function requestPrompt(store: Store): void {
  const transcript = store.ui.page === 'context' && transcriptIn(store.scene.source);
  if (!transcript) return;
  const { chat } = transcript.listed;
  const read = async (): Promise<PromptPreview> => {
    const { previewPrompt } = await import('../../../chats/answer/preview-prompt.ts');
    return previewPrompt(store.context, { chat, asker: usualAsker(chat), text: '' });
  };
  transcript.prompt.request(transcript.listed, read, () => store.update());
}

function idleNote(session: Session, { overview, now, theme }: PageLook): string | false {
  const { idleMinutes } = overview.settings;
  const due = idleResetAt(session, idleMinutes);
  if (due === undefined) return idleMinutes > 0 && `after ${idleMinutes} min without a turn`;
  return due > now
    ? `in ${roughSpan(due - now)}, at ${clockTime(due, now)}`
    : theme.warn('due: the next turn starts afresh');
}

function nextQuestion({ listed, isGuestChat }: Transcript, { overview, theme }: PageLook): string {
  if (usualAsker(listed.chat)) return 'your next question';
  const whose = isGuestChat ? "a guest's next message, without private turns" : 'the next message from the bridge';
  return isPaused(overview, listed.chat) ? `${whose}, ${theme.warn('once unpaused')}` : whose;
}

function promptFacts({ agent, tokens, budget, turns, parts }: PromptPreview, look: PageLook): [string, string][] {
  const { overview, theme } = look;
  const older =
    turns.recent < turns.all ? `, and ${withCommas(turns.recalled)} recalled. Recall varies with the message` : '';
  const bar = progressBar(tokens / budget, 6, theme.accent, theme);
  const held = `the last ${withCommas(turns.recent)} of ${withCommas(turns.all)}${older}`;
  return [
    ['To', safeLine(agent)],
    ['Turns', overview.settings.sessionsEnabled ? held : theme.warn('none: sessions are off')],
    ['Tokens', `about ${withCommas(tokens)} of ${withCommas(budget)} ${bar}`],
    ['Parts', dotted(theme, ...parts.map((part) => `${part.name} ${withCommas(part.tokens)}`))],
  ];
}

function partBlocks({ name, text, tokens }: PromptPreview['parts'][number], look: PageLook): Block[] {
  const { theme } = look;
  const heading = dotted(theme, theme.bold(theme.accent(name)), theme.muted(plural(tokens, 'token')));
  return [fixedBlock(name, ['', heading]), ...indented(name, text, 'plain', look)];
}

/** What the next message will be sent with, part by part. */
export function contextPage(transcript: Transcript, look: PageLook): Page {
  const { theme, width } = look;
  const { value: preview, failure } = transcript.prompt;
  const summary = facts(theme, width, [
    ['For', nextQuestion(transcript, look)],
    ...(preview ? promptFacts(preview, look) : []),
    ['To', !preview && (failure ? theme.bad(`nobody: ${safeText(failure)}`) : '…')],
    ['Idle reset', idleNote(transcript.session, look)],
  ]);
  const parts = preview
    ? memoFor(preview, [theme, width], () => preview.parts.flatMap((part) => partBlocks(part, look)))
    : [];
  const closing = preview ? ['', theme.muted('Then the message itself.')] : [];
  return {
    title: `Context of ${sessionTitle(transcript.session)}`,
    restsAt: 'start',
    blocks: [fixedBlock('facts', summary), ...parts, fixedBlock('closing', closing)],
  };
}

import { Refusal } from '../../../base/refusal.ts';
import { plural, withCommas } from '../../../base/text.ts';
import { parseDuration } from '../../../base/time.ts';
import { usualAsker } from '../../../chats/answer/question.ts';
import { chatLabel } from '../../../chats/chat.ts';
import { AGENT_OPTIONS } from '../../agent-options.ts';
import { type Command, type Exit, JSON_OPTION } from '../../command.ts';
import { print, printJson, warnDamaged } from '../../output.ts';
import { CHAT, chatIn } from './chat-arguments.ts';

export const UPKEEP_COMMANDS: Command[] = [
  {
    name: 'set',
    summary: "Set a chat's title, agent or model; an empty value clears one",
    args: CHAT,
    options: { title: { value: 'TITLE', help: 'Give the chat a title' }, ...AGENT_OPTIONS },
    examples: ['arka session set slack support --agent helpdesk', 'arka session set cli default --model ""'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const given = { title: call.option('title'), agent: call.option('agent'), model: call.option('model') };
      if (Object.values(given).every((value) => value === undefined)) {
        throw new Refusal('usage', 'nothing to set', 'Give --title, --agent or --model.');
      }
      const { setSession } = await import('../../../chats/upkeep/set-session.ts');
      const { title, agent, model } = await setSession(call.context, chatIn(call), given);
      print(
        `Set ${chatLabel(chatIn(call))}`,
        Object.entries({ Title: title, Agent: agent, Model: model }).map(
          ([name, value]) => `  ${name}: ${value || '-'}`,
        ),
      );
    },
  },
  {
    name: 'prompt',
    summary: 'Print the prompt that the next message would get, part by part',
    args: [...CHAT, '[TEXT...]'],
    options: {
      ask: { help: 'Show it for your own `arka ask`, not for a message through the webhook' },
      ...JSON_OPTION,
    },
    examples: ['arka session prompt telegram 987654321 "When is my flight?"'],
    async run(call): Promise<Exit> {
      const { previewPrompt } = await import('../../../chats/answer/preview-prompt.ts');
      const chat = chatIn(call);
      const asker = call.has('ask') ? 'person' : usualAsker(chat);
      const preview = await previewPrompt(call.context, { chat, asker, text: call.arg('TEXT') });
      if (call.has('json')) return printJson(preview);
      const { agent, tokens, budget, turns, parts } = preview;
      print(
        `To ${agent}: about ${withCommas(tokens)} tokens, of a budget of ${withCommas(budget)}`,
        `Turns: ${turns.recent} recent and ${turns.recalled} recalled, of ${withCommas(turns.all)}`,
        parts.flatMap((part) => ['', `--- ${part.name} (${plural(part.tokens, 'token')}) ---`, part.text]),
      );
    },
  },
  {
    name: 'prune',
    summary: 'Erase old turns for good, from one chat or from all',
    args: ['[CHANNEL]', '[CHAT_ID]'],
    options: {
      'older-than': { value: 'TIME', help: 'How old, such as 90d (required)' },
      'dry-run': { help: 'Only count them' },
    },
    examples: ['arka session prune --older-than 90d'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const age = call.option('older-than');
      if (age === undefined)
        throw new Refusal('usage', 'missing --older-than', 'Say how old, such as --older-than 90d.');
      if (call.words.length === 1) throw new Refusal('usage', 'missing CHAT_ID', 'Name one chat, or none for all.');
      const { pruneHistory } = await import('../../../app/prune-history.ts');
      const chat = call.words.length > 0 ? chatIn(call) : undefined;
      const dryRun = call.has('dry-run');
      const olderThan = parseDuration(age);
      const { turns, chats, damaged } = await pruneHistory(call.context, { olderThan, chat, dryRun });
      print(`${dryRun ? 'Would erase' : 'Erased'} ${plural(turns, 'turn')} from ${plural(chats, 'chat')}`);
      warnDamaged(damaged);
    },
  },
  {
    name: 'restore',
    summary: 'Bring back a chat that an MCP client deleted in the last week',
    args: CHAT,
    examples: ['arka session restore telegram 987654321'],
    async run(call): Promise<Exit> {
      const { restoreSession } = await import('../../../chats/upkeep/deleted-chats.ts');
      const { turns } = await restoreSession(call.context, chatIn(call));
      print(`Restored ${plural(turns, 'turn')} to ${chatLabel(chatIn(call))}`);
    },
  },
];

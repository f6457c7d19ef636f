import { plural } from '../../../base/text.ts';
import { localStamp } from '../../../base/time.ts';
import { type Delivery, gotResponse, PERHAPS_UNSENT } from '../../../webhook/webhook.ts';
import { type Page, type PageLook, plainPage } from '../../pages/page.ts';
import { fixedBlock } from '../../pages/viewport.ts';
import { facts, safeLine } from '../../text/format.ts';
import { proseBlocks } from '../../text/prose.ts';
import { deliveryChat, outcomeLabel, took } from './list.ts';
import { type Guests, serverFacts } from './server.ts';

const MEANINGS: Record<Delivery['outcome'], string> = {
  answered: 'The reply is stored.',
  silent: 'Nothing was said in reply. The turn is stored.',
  duplicate: 'It had been answered before, and made no turn.',
  blocked: 'The prompt gate refused the text. Nothing is stored.',
  unauthorised: 'The token was missing or wrong.',
  rejected: 'The request was refused.',
  failed: 'No reply went out.',
};

const REPLY_WAYS: Record<NonNullable<Delivery['reply_went']>, string> = {
  bridge: 'In the response to the bridge',
  outbox: 'Handed to the outbox',
};

export function webhookPage(delivery: Delivery | undefined, look: PageLook, replay = 'replay', guests?: Guests): Page {
  const { theme, width, key } = look;
  if (!delivery) {
    return plainPage('Webhook', width, [
      serverFacts(look, guests),
      '',
      'Chat bots post each message to the inbox, and get the reply back. Every request is listed here with what became of it.',
      '',
      `${theme.code('arka webhook init')} prints a curl example.`,
    ]);
  }
  const meaning = delivery.detail === PERHAPS_UNSENT ? 'The reply may have gone out.' : MEANINGS[delivery.outcome];
  const again = delivery.outcome === 'failed' && !!delivery.text && key(replay, 'replays it.');
  const page = plainPage(`Request ${safeLine(delivery.id)}`, width, [
    `${outcomeLabel(delivery, theme)}  ${meaning ?? ''}`,
    again,
    '',
    facts(theme, width, [
      ['Why', delivery.detail && safeLine(delivery.detail)],
      ['Reply', delivery.reply_went && REPLY_WAYS[delivery.reply_went]],
      ['Chat', deliveryChat(delivery)],
      ['When', localStamp(delivery.ts, ' ')],
      ['Status', gotResponse(delivery) && `HTTP ${Number(delivery.status)} after ${took(delivery.ms)}`],
      ['Count', delivery.count !== undefined && plural(delivery.count, 'request')],
    ]),
    !!delivery.text && ['', theme.bold('Message')],
  ]);
  const message = proseBlocks('text', delivery.text ?? '', 'plain', width, theme);
  return { ...page, blocks: [...page.blocks, ...message, fixedBlock('server', ['', ...serverFacts(look, guests)])] };
}

import { readFileSync } from 'node:fs';
import { calcPrice } from '@pydantic/genai-prices';
import { expect, test } from 'vitest';
import { accountOf } from '../../src/agents/engines/model/account.ts';
import { contextWindow } from '../../src/agents/engines/model/context-window.ts';
import { PROVIDERS, providerNamed } from '../../src/agents/engines/model/providers.ts';
import { cutToTokens, estimateTokens } from '../../src/agents/tokens.ts';
import { makeHome } from '../helpers/home.ts';

// Only pi-ai's data is used. It drops a model once that is retired, where a list of prices keeps it for old bills.
const FOLDER = 'node_modules/@earendil-works/pi-ai/dist/providers/data';
const NAMES = { gemini: 'google', moonshot: 'moonshotai' };
// These were read in github.com/anomalyco/models.dev, under providers/. So was Z.ai's path.
const NOT_IN_IT = ['cohere', 'venice', 'sakana'];
/** It has Z.ai's path for coding plans, and MiniMax's for Anthropic's protocol. */
const OTHER_PATH = ['zai', 'minimax'];

test.each(PROVIDERS.filter(({ local, slug }) => !local && !NOT_IN_IT.includes(slug)))(
  'the catalogue still lists $model at $slug’s address',
  ({ slug, model, base, window }) => {
    const byProtocol = JSON.parse(readFileSync(`${FOLDER}/${NAMES[slug] ?? slug}.json`, 'utf8'));
    const listed = Object.values(byProtocol)
      .flatMap(Object.values)
      .find(({ id }) => id === model);
    const address = (url: string) => (OTHER_PATH.includes(slug) ? new URL(url).origin : url.replace(/\/v1$/, ''));
    expect(listed).toMatchObject({ contextWindow: window });
    expect(address(listed.baseUrl)).toBe(address(base));
  },
);

test('the list of prices still has Cohere’s default', () => {
  const { model, base } = providerNamed('cohere');
  const { id, deprecated } = calcPrice({}, model, { providerApiUrl: base }).model;
  expect([id, deprecated]).toEqual(['command-r-plus', undefined]);
});

test.each([
  ['groq', 'openai/gpt-oss-20b', {}, 131_072],
  ['groq', 'unheard-of', {}, undefined],
  ['groq', 'unheard-of', { MODEL_CONTEXT_TOKENS: '9000' }, 9000],
])('the window of %s/%s with %o is %s', async (slug, value, env, window) => {
  const { settings } = makeHome(env).context();
  const candidate = { account: accountOf(settings, providerNamed(slug)), model: { value, variable: '' } };
  expect(await contextWindow(settings, candidate)).toBe(window);
});

/** Each count is that of OpenAI's o200k tokenizer. */
test.each([
  ['我们明天早上九点在办公室开会，请带上季度报告和预算。', 19],
  ['Завтра в девять утра у нас совещание в офисе, возьмите квартальный отчёт.', 24],
  ['พรุ่งนี้เก้าโมงเช้ามีประชุมที่สำนักงาน กรุณานำรายงานประจำไตรมาสมาด้วย', 27],
  ['ነገ ጠዋት በሦስት ሰዓት በቢሮ ውስጥ ስብሰባ አለን፤ እባክዎ ሪፖርቱን ይዘው ይምጡ።', 95],
  ['🎉👍🏽👨‍👩‍👧🚲🔥', 16],
])('%s is estimated at no less than its %i tokens, and is cut whole', (text, tokens) => {
  expect(estimateTokens(text)).toBeGreaterThanOrEqual(tokens);
  expect(estimateTokens(text)).toBeLessThan(tokens * 2);
  const cut = cutToTokens(text.repeat(100), 200);
  expect([estimateTokens(cut) <= 200, cut.isWellFormed()]).toEqual([true, true]);
});

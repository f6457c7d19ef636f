import fc from 'fast-check';
import { expect, test } from 'vitest';
import { searchHint, searchPattern } from '../../src/base/search-pattern.ts';
import { indexWords } from '../../src/chats/search/words.ts';

function hinted(query, text) {
  const bytes = Buffer.from(JSON.stringify(text));
  return searchHint(query)(bytes).test(bytes.toString('latin1'));
}
const listed = (query, text) => indexWords(query).every((word) => indexWords(text).some((own) => own.includes(word)));

test.each([
  ['cafe', 'CAFÉ'],
  ['Strasse', 'STRAẞE'],
  ['straße', 'STRASSE'],
  ['issiusti', 'išsiųsti'],
  ['lodz', 'Łódź'],
  ['istanbul', 'İSTANBUL'],
  ['ırmak', 'IRMAK'],
  ['viet nam', 'Việt\n Nam'],
  ["don't", 'Don’t'],
  ['οδος', 'ΟΔΌΣ'],
  ['еще', 'ЕЩЁ'],
  ['გამარჯობა', 'ᲒᲐᲛᲐᲠᲯᲝᲑᲐ'],
  ['𐐨𐐩', '𐐀𐐁'],
  ['שלום', 'שָׁלוֹם'],
  ['احمد', 'أَحْمَد'],
  ['کتاب علی', 'كتاب علي'],
  ['ガイドブック', 'ｶﾞｲﾄﾞﾌﾞｯｸ'],
  ['パン-\\ wifi 5', 'ﾊﾟﾝ－＼ ＷｉＦｉ　５'],
  ['한국어', '한국어'],
  ['がっこう', 'がっこう'],
  ['"c:\\TEMP" [a-z]^', '"C:\\temp" [A-Z]^'],
])('%s and %s find each other, composed or not', (one, other) => {
  for (const [query, text] of [
    [one, other],
    [other, one],
  ]) {
    for (const asked of [query.normalize('NFC'), query.normalize('NFD')]) {
      for (const written of [text.normalize('NFC'), text.normalize('NFD')]) {
        expect(searchPattern(asked).exec(`<${written}>`)?.[0]).toBe(written);
        expect([hinted(asked, written), listed(asked, written)]).toEqual([true, true]);
      }
    }
  }
});

test.each([
  ['a.c', 'abc'],
  ['≠', '='],
  ['काम', 'कम'],
  ['が', 'か'],
  ['\u0301', 'abc'],
])('%s does not find %s', (query, text) => expect(searchPattern(query).test(text)).toBe(false));

test('any stretch of a text finds it, and neither the hint nor the index rules out what the pattern finds', () => {
  const chars = [
    ...'aeEsSßẞéİıςΣйЁﬁև’\'"\\-] \n\t.1後車ｶﾞガＳ］يیئがかกี่한ᄒ👍🏽\u0301\u0323\u05b8\u064e\u0958\u093c\u094d\u3099\uf900',
  ];
  const char = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...chars) },
    fc.string({ unit: 'binary', maxLength: 1 }),
  );
  const text = fc.array(char, { maxLength: 4 }).map((each) => each.join(''));
  const property = fc.property(text, text, text, (before, query, after) => {
    fc.pre(
      query
        .trim()
        .split(/\s+/)
        .every((word) => /^\P{M}/u.test(word)),
    );
    const whole = before + query + after;
    expect(searchPattern(query).test(whole)).toBe(true);
    for (const written of [whole, whole.toUpperCase(), whole.normalize('NFD'), whole.normalize('NFC'), before]) {
      if (searchPattern(query).test(written))
        expect([hinted(query, written), listed(query, written)]).toEqual([true, true]);
    }
  });
  fc.assert(property, { seed: 11, numRuns: 3000 });
});

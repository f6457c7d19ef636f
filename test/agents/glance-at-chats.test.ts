import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesPattern } from '../../src/agents/files/agent-file.ts';
import { glanceAtChats } from '../../src/agents/files/glance-at-chats.ts';
import { parseAgentFile } from '../../src/agents/files/parse-agent-file.ts';

const file = (chats) => `---\nx: &other slack:a\nchats:${chats}\nmodel: m\n---\nBe kind.\n`;

test.each([' ["slack:b*", "telegram:1"]', '\n  - slack:b # Sales\n  - telegram', ' slack:b, telegram:1'])(
  'a file with chats:%j is parsed only for the chats that it may answer',
  (chats) => expect(['slack:a', 'slack:b', 'telegram:1'].map(glanceAtChats(file(chats)))).toEqual([false, true, true]),
);

test('however its chats are written, a file is never passed over for one that it answers', () => {
  const pieces =
    'slack:a|slack:a|Slack|tg:1|tg:1 #x|*|*other|"|\'|[|]|, | |\n  |\n  - |\n- |\n|\n\u00a0 - |\r|#|"\\x73lack"|!!str |&y |>|\nChats: ';
  const written = fc.array(fc.constantFrom(...pieces.split('|')), { maxLength: 8, size: 'max' });
  const property = fc.property(written, (parts) => {
    const source = file(` ${parts.join('')}`);
    const { chats } = parseAgentFile('a', 'a.md', source);
    const answered = ['slack:a', 'tg:1', 'tg:1 #x', 'cli:z'].filter((label) =>
      chats.some((each) => matchesPattern(each, label)),
    );
    expect(answered.filter(glanceAtChats(source))).toEqual(answered);
  });
  fc.assert(property, { seed: 11, numRuns: 3000, examples: [[[', tg:1 #x, slack:a']]] });
});

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { parseAgentFile } from '../../../src/agents/files/parse-agent-file.ts';
import { readFrontMatter } from '../../../src/base/files/front-matter.ts';
import { masked, StreamMask, secretsIn } from '../../../src/base/secrets.ts';
import { mergeEnv } from '../../../src/base/settings/env-files.ts';
import { SEED, scaled } from '../scale.ts';
import { fuzz, inPieces, marksIn, textsOf } from './fuzz.ts';

const folder = mkdtempSync(join(tmpdir(), 'arka-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

function readEnv(text: string) {
  writeFileSync(join(folder, '.env'), `${text}\nLAST=kept\n`);
  return mergeEnv({ HOME: folder, CONFIG_DIR: folder }).env;
}

fuzz('.env', {
  marks: [...marksIn('A ARKA_ _KEY = # " \' ` \\ $ { } your_ _here x - . : <'), 'export ', ' ', '\n', '\r\n'],
  starts: ['', 'A=', 'A_KEY='],
  read: readEnv,
  holds: (_, env) => expect(env.LAST).toBe('kept'),
});

const YAML = [
  ...marksIn('--- : [ ] { } , " \' | > &a *a ! # Examples: <example> </example>'),
  'name: ',
  'tools: ',
  ': ',
  '- ',
  ' ',
  '\n',
];

fuzz('front matter', {
  marks: YAML,
  starts: ['---\ndescription: '],
  chars: 8000,
  read: (text) => readFrontMatter(`${text}\n---\nThe body`),
  holds: (_, { body }) => expect(body).toMatch(/The body$/),
});

fuzz('agent files', {
  marks: [
    ...marksIn('[ ] { } , ( ) * ~ null Read Bash shell:'),
    ' ',
    ...['tools', 'model', 'allow', 'cwd', 'mcp'].map((name) => `\n${name}: `),
  ],
  starts: ['tools: '],
  chars: 8000,
  read: (text) => parseAgentFile('name', '/name.md', `---\n${text}\n---\nThe body`),
});

fuzz('finding secrets', {
  marks: [...marksIn(':// : @ / ? & ; , = % %41 - _ . 1234 password= token= no-key x'), 'Bearer ', ' '],
  starts: ['', 'https://', 'https://user:'],
  read: (text) => secretsIn({ A_KEY: text, A_PASSWORD: text, A_WEBHOOK_URL: text }),
  holds(text, secrets) {
    for (const secret of secrets) expect(masked(text, secrets)).not.toContain(secret);
  },
});

/** One starts another, one ends as it starts, and one lies inside another. */
const SECRETS = ['sk-abcdef-longer', 'key-1234-key-', 'sk-abcdef', 'cdef-lo'];
const SECRET_MARKS = [...SECRETS, ...marksIn('sk- abcdef -longer key- 1234- s')];

function streamed(text: string, lengths: number[]) {
  const mask = new StreamMask(SECRETS);
  return (
    inPieces(text, lengths)
      .map((piece) => mask.push(piece))
      .join('') + mask.flush()
  );
}

fuzz('masking a stream', { marks: SECRET_MARKS, read: (text) => streamed(text, [7]) });

test('a stream shows no more of a secret than the whole text would, wherever it is cut', () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });
  const property = fc.property(textsOf(SECRET_MARKS, 6), lengths, (text, cuts) => {
    expect(streamed(text, cuts)).toBe(masked(text, SECRETS));
  });
  fc.assert(property, { seed: SEED, numRuns: scaled(2000) });
});

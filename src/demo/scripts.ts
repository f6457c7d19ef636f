import { FIXED_WAIT, LOOKUP } from './sample-project.ts';

/** One turn of the model. A turn with no tool call is the answer. */
export interface Step {
  text?: string;
  call?: [tool: string, input: object];
}

export interface Script {
  /** The task or chat message that it answers. */
  cue: string;
  /** A function is given what the tools have returned so far. */
  steps: (Step | ((outputs: string[]) => Step))[];
  /** How its first answer goes wrong. A resume or a replay succeeds. */
  failsOnce?: 'cut short' | 'refused';
}

export function stepOf({ steps }: Script, outputs: string[]): Step {
  const step = steps[Math.min(outputs.length, steps.length - 1)] ?? {};
  return typeof step === 'function' ? step(outputs) : step;
}

const read = (path: string, text?: string): Step => ({ text, call: ['read_file', { path }] });
const search = (pattern: string, path: string, text?: string): Step => ({ text, call: ['search', { pattern, path }] });
const edit = (path: string, old_text: string, new_text: string, text?: string): Step => ({
  text,
  call: ['edit_file', { path, old_text, new_text }],
});

const SLOW_REDIRECTS = `## Every lookup scans every link

\`find()\` sweeps the whole map for expired links, so a redirect gets slower as links are added:

| Links | Redirect |
|--:|--:|
| 1,200 | 3 ms |
| 96,000 | 212 ms |
| 274,000 | 655 ms |

Check only the link that was asked for:

\`\`\`js
function find(slug) {
  const link = links.get(slug.toLowerCase());
  return link?.expires > Date.now() ? link.url : undefined;
}
\`\`\`

1. **Now:** ship this. A lookup takes constant time again.
2. **Next:** sweep once a minute, so that expired links free their memory.
3. **Later:** alert when a redirect takes over *100 ms*.

I changed nothing. The sweep came with link expiry, in 1.4.0.`;

const RELEASE_NOTES = `## shortlink 1.4.0

**New**

- Links can expire: pass \`ttl\` in milliseconds.
- Slugs match in any letter case, so \`/Docs\` finds \`/docs\`.

**Fixed**

- An unknown slug answers 404, where it answered 500.

Existing links keep working, and never expire.`;

const OPEN_TODOS = `Three are open, the most urgent first:

1. \`src/server.js\`: **limit the size of the body.** One large POST can use all the memory.
2. \`src/links.js\`: **refuse a slug that is taken.** Today the new link replaces the old one.
3. \`src/links.js\`: **sweep on a timer.** This one only costs speed.`;

const API_REFERENCE = `## API

| Request | Answer |
|---|---|
| \`POST /links\` | 201, and the link is stored |
| \`GET /:slug\` | 302 to the link, or 404 |

The body of a POST is JSON with \`slug\`, \`url\` and an optional \`ttl\` in milliseconds. A slug that is taken is replaced.`;

const FLAKY_CAUSE =
  'The test sleeps for exactly as long as the link lives, so it fails when both end in the same millisecond.';

const FAKE_CLOCK = `  t.mock.timers.enable({ apis: ['Date'] });
  links.add('docs', 'https://example.com/docs', { ttl: 50 });
  t.mock.timers.tick(51);
  assert.equal(links.find('docs'), undefined);`;

const COUNTED_LOOKUP = `  const link = links.get(slug.toLowerCase());
  if (link) link.clicks = (link.clicks ?? 0) + 1;
  return link?.url;
}

function clicks(slug) {
  return links.get(slug.toLowerCase())?.clicks ?? 0;
}

module.exports = { add, find, clicks };`;

const CLICKS_TEST = `const assert = require('node:assert/strict');
const { test } = require('node:test');
const links = require('../src/links.js');

test('a redirect is counted', () => {
  links.add('blog', 'https://example.com/blog');
  links.find('blog');
  assert.equal(links.clicks('blog'), 1);
});
`;

function flakyTestAnswer(outputs: string[]): Step {
  if (outputs.at(-1)?.startsWith('Wrote')) {
    return { text: '**Fixed.** `test/links.test.js` now moves a fake clock past the expiry, and waits for nothing.' };
  }
  return { text: 'I left `test/links.test.js` as it is. To fix it by hand, move a fake clock past the expiry.' };
}

/** What the story's sub-agents are asked, and do. */
export const TASKS = {
  slowRedirects: {
    cue: 'Find out why redirects got slow',
    steps: [
      search('WARN', 'logs', 'I will start with the slow requests in the log.'),
      read('logs/server.log'),
      read('src/links.js'),
      { text: SLOW_REDIRECTS },
    ],
  },
  flakyTest: {
    cue: 'Fix the flaky expiry test',
    steps: [
      search('sleep', 'test'),
      read('test/links.test.js'),
      edit('test/links.test.js', FIXED_WAIT, FAKE_CLOCK, `${FLAKY_CAUSE} A fake clock removes the race.`),
      flakyTestAnswer,
    ],
  },
  fixedWaits: {
    cue: 'Check that no test still sleeps',
    steps: [
      search('await sleep', 'test'),
      ([hits = '']): Step => ({ text: /:\d+: /.test(hits) ? `One still does:\n\n\`${hits.trim()}\`` : 'None does.' }),
    ],
  },
  clicks: {
    cue: 'Count the clicks on each link',
    steps: [
      read('src/links.js'),
      edit('src/links.js', LOOKUP, COUNTED_LOOKUP, 'Every redirect goes through `find()`, so I will count there.'),
      { call: ['write_file', { path: 'test/clicks.test.js', content: CLICKS_TEST }] },
      {
        text: 'Each link now counts its redirects, and `clicks(slug)` gives the number. I added a test, and have not run it.',
      },
    ],
  },
  apiReference: {
    cue: 'Draft the API reference',
    steps: [read('src/server.js'), { text: API_REFERENCE }],
    failsOnce: 'cut short',
  },
  releaseNotes: {
    cue: 'Draft the 1.4 release notes',
    steps: [read('CHANGELOG.md'), read('package.json'), { text: RELEASE_NOTES }],
  },
  todos: {
    cue: 'Rank the open TODOs',
    steps: [{ call: ['list_files', { path: 'src' }] }, search('TODO', 'src'), { text: OPEN_TODOS }],
  },
  logCheck: {
    cue: 'Check the log for warnings',
    steps: [
      search('WARN|ERROR', 'logs'),
      { text: '**3 warnings, no errors.** All three are slow redirects, and the worst took 655 ms.' },
    ],
  },
} satisfies Record<string, Script>;

// The small link shortener that the demo's sub-agents read and change. Their scripted answers quote it.

export const PROJECT_NAME = 'shortlink';

export const FIXED_WAIT = `  links.add('docs', 'https://example.com/docs', { ttl: 50 });
  await sleep(50);
  assert.equal(links.find('docs'), undefined);`;

export const LOOKUP = `  return links.get(slug.toLowerCase())?.url;
}

module.exports = { add, find };`;

export const PROJECT_FILES: Record<string, string> = {
  'README.md': `# shortlink

A small link shortener. POST /links stores a link, and GET /:slug redirects to it.
Links are kept in memory, and may expire.

Run it with \`node src/server.js\`, and test it with \`node --test\`.
`,
  'CHANGELOG.md': `# Changelog

## 1.4.0 (unreleased)
- Links can expire: pass \`ttl\` in milliseconds.
- Slugs are matched in any letter case.
- An unknown slug answers 404, not 500.

## 1.3.0
- Custom slugs.
`,
  'package.json': `{
  "name": "shortlink",
  "version": "1.4.0",
  "scripts": { "start": "node src/server.js", "test": "node --test" }
}
`,
  'src/links.js': `const links = new Map();

function add(slug, url, { ttl = Infinity } = {}) {
  // TODO: refuse a slug that is taken
  links.set(slug.toLowerCase(), { url, expires: Date.now() + ttl });
}

function find(slug) {
  // TODO: sweep on a timer, not on every lookup
  for (const [key, link] of links) {
    if (link.expires < Date.now()) links.delete(key);
  }
${LOOKUP}
`,
  'src/server.js': `const { createServer } = require('node:http');
const { json } = require('node:stream/consumers');
const links = require('./links.js');

createServer(async (request, response) => {
  if (request.method === 'POST') {
    // TODO: limit the size of the body
    const { slug, url, ttl } = await json(request);
    links.add(slug, url, { ttl });
    return response.writeHead(201).end();
  }
  const location = links.find(request.url.slice(1));
  response.writeHead(location ? 302 : 404, location && { location }).end();
}).listen(process.env.PORT);
`,
  'test/links.test.js': `const assert = require('node:assert/strict');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const links = require('../src/links.js');

test('a link expires', async (t) => {
${FIXED_WAIT}
});
`,
  'logs/server.log': `09:00:04 INFO GET /docs 302 3ms links=1200
09:20:41 INFO GET /blog 302 4ms links=1900
09:41:17 INFO GET /nope 404 9ms links=8400
10:02:09 WARN GET /docs 302 212ms links=96000
10:02:55 WARN GET /sale 302 431ms links=188000
10:03:30 WARN GET /docs 302 655ms links=274000
`,
};

/** They are listed on screen, and never started. */
export const MCP_CONFIG = {
  mcpServers: { arka: { command: 'arka', args: ['mcp', 'serve'] }, tracker: { url: 'https://example.com/mcp' } },
};

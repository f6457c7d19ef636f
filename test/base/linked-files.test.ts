import { chmodSync, linkSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { savePreferences } from '../../src/app/preferences/preferences.ts';
import { makeHome } from '../helpers/home.ts';

describe.each([
  ['symbolic', symlinkSync],
  ['hard', linkSync],
])('behind a %s link', (_, link) => {
  function linked(path: string, content: string) {
    const home = makeHome();
    const real = home.write('dotfiles/real', content);
    chmodSync(real, 0o640);
    mkdirSync(join(home.root, path, '..'), { recursive: true });
    link(real, join(home.root, path));
    const identity = () => [lstatSync(join(home.root, path)).ino, statSync(real).ino];
    return { home, identity, before: identity(), mode: () => statSync(real).mode & 0o777 };
  }

  test.each(['[]', ''])(
    'routines.json holding %j keeps its identity and mode as it grows and shrinks',
    async (text) => {
      const { home, identity, before, mode } = linked('cache/routines.json', text);
      await home.arka('routines', 'add', '9am', 'stretch', '--name', 'a');
      expect(JSON.parse(home.read('dotfiles/real'))).toMatchObject([{ id: 'a' }]);
      await home.arka('routines', 'remove', 'a');
      expect([home.read('dotfiles/real'), identity(), mode()]).toEqual(['[]', before, 0o640]);
    },
  );

  test.each([
    ['{"sort": "name", /* mine */ "extra": 1,}', { sort: 'name', extra: 1 }],
    ['{"sort": ', {}],
  ])('dashboard.json holding %j keeps its identity, and a copy keeps its text', async (text, kept) => {
    const { home, identity, before, mode } = linked('config/dashboard.json', text);
    await savePreferences(home.context(), { theme: 'dark' });
    expect([JSON.parse(home.read('dotfiles/real')), identity(), mode()]).toEqual([
      { ...kept, theme: 'dark' },
      before,
      0o640,
    ]);
    const copy = readdirSync(home.config).find((name) => name.startsWith('dashboard.json.'));
    expect(home.read(`config/${copy}`)).toBe(text);
  });

  test('.env keeps its identity, and becomes private as it gets a token', async () => {
    const { home, identity, before, mode } = linked('config/.env', 'AGENT_NAME=ann\n');
    await home.arka('webhook', 'init');
    expect(home.read('dotfiles/real')).toMatch(/^AGENT_NAME=ann\n.*WEBHOOK_TOKEN=/s);
    expect([identity(), mode()]).toEqual([before, 0o600]);
  });

  test("a damaged chat's bytes are kept aside", async () => {
    const { home } = linked('config/message-sessions/cli_a.json', '{"turns": [oops');
    await home.arka('session', 'push', 'cli', 'a', 'user', 'hello');
    const aside = readdirSync(home.sessions).find((name) => name.includes('.damaged-'));
    expect(home.read(join(home.sessions, aside))).toBe('{"turns": [oops');
    expect(home.read('dotfiles/real')).toContain('hello');
  });
});

import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listSkills, readSkill } from '../../src/skills/skill-store.ts';
import { makeHome } from '../helpers/home.ts';

const OS = process.platform;

function skillOf(files, env = {}) {
  const home = makeHome(env);
  for (const [name, content] of Object.entries(files)) home.write(`config/skills/demo/${name}`, content);
  return readSkill(home.context(), 'demo');
}

const REQUIREMENTS = [
  [{ os: ['win32', 'plan9'] }, `os gate (${OS} not in windows, plan9)`],
  [{ os: 'Linux, macOS' }, ''],
  [{ requires: { bins: ['sh', 'no-such-program'] } }, 'missing binary: no-such-program'],
  [{ requires: { anyBins: ['nope-a', 'nope-b'] } }, 'needs one of: nope-a, nope-b'],
  [{ requires: { any_bins: ['nope-a', 'sh'] } }, ''],
  [{ requires: { env: ['HOME', 'NOT_SET'] } }, 'missing env: NOT_SET'],
  [{ requires: { env_any: ['NOT_A', 'NOT_B'] } }, 'missing env_any: NOT_A, NOT_B'],
  [{ permissions: ['read', 'camera'] }, 'permission not allowed: camera'],
  [{ requires: { bin: ['typo'] } }, 'unknown requirement: bin'],
  [{ Requires: { Bins: 'no-such-program' } }, 'missing binary: no-such-program'],
] as const;

describe.each(['openclaw', 'arka', 'hermes', 'top level'])('%s', (block) => {
  test.each(REQUIREMENTS)('%j gives "%s", in JSON and in front matter', (fields, reason) => {
    // Other blocks that pass must not hide this one.
    const passing = { os: [OS], permissions: ['read'], requires: { bins: ['sh'], anyBins: ['sh'], env: ['HOME'] } };
    const metadata = { openclaw: passing, arka: passing, hermes: passing };
    const manifest =
      block === 'top level' ? { ...fields, metadata } : { ...passing, metadata: { ...metadata, [block]: fields } };
    const verdict = { gate_ok: reason === '', gate_reason: reason };
    expect(skillOf({ 'skill.json': manifest })).toMatchObject(verdict);
    expect(skillOf({ 'SKILL.md': `---\n${JSON.stringify(manifest)}\n---\nText` })).toMatchObject(verdict);
  });
});

test('front matter beside a JSON manifest applies too, as Windows saves it', () => {
  const markdown =
    '\ufeff\r\n--- \r\nversion: 1.10\r\nmetadata:\r\n  hermes:\r\n    requires:\r\n      env: [NOT_SET]\r\n---\r\n';
  const skill = skillOf({ 'plugin.json': '\ufeff{"type": "bash"}', 'skill.md': markdown });
  expect(skill).toMatchObject({ version: '1.10', type: 'shell', entry: 'run.sh', gate_reason: 'missing env: NOT_SET' });
});

test('front matter indented with no-break spaces keeps its requirements', () => {
  const markdown = '---\nmetadata:\n  arka:\n    os: plan9\n---\n'.replaceAll(' ', '\u00a0');
  expect(skillOf({ 'SKILL.md': markdown }).gate_reason).toMatch(/^os gate/);
});

test('SKILL_PERMISSIONS narrows what is allowed, and a placeholder is no value', () => {
  const needs = (fields, env) => skillOf({ 'skill.json': fields }, env).gate_reason;
  expect(needs({ permissions: 'shell' }, { SKILL_PERMISSIONS: 'read, write' })).toBe('permission not allowed: shell');
  expect(needs({ requires: { env: 'KEY' } }, { KEY: 'your_key_here' })).toBe('missing env: KEY');
});

test.each([
  ['skill.json', '[]', 'it should be a set of named fields'],
  ['skill.json', '{"requires": ["git"]}', 'requires should be a set of named fields'],
  ['skill.json', '{"metadata": {"arka": {"os": [1]}}}', 'metadata.arka.os should be text or a list'],
  ['skill.json', '{"name": "../lives"}', 'name should be'],
  ['skill.json', '{"type": "perl"}', 'type should be one of'],
  ['skill.json', '{"name": "demo",', 'not valid JSON'],
  ['SKILL.md', '---\nname: demo\n', 'no closing ---'],
  ['SKILL.md', '---\nrequires:\nenv: [KEY]\n---\n', 'env should be inside requires'],
  ['SKILL.md', '---\nmetadata:\nhermes:\n  os: plan9\n---\n', 'hermes should be inside metadata'],
  ['SKILL.md', '---\n\u200bos: plan9\n---\n', 'invisible character'],
  ['SKILL.md', '---\nname: demo\nos: [linux\n---\n', 'not valid YAML'],
  ['SKILL.md', '# Demo\n---\nos: windows\n---\n', 'first thing in the file'],
  ['SKILL.md', `---\nname: demo\n#${'x'.repeat(70_000)}\n---\n`, 'larger than 64 KiB'],
  ['SKILL.md', 'x'.repeat(1_100_000), 'larger than 1 MiB'],
  ['SKILL.md', Buffer.from('\ufeff---\n---\n', 'utf16le'), 'not UTF-8'],
])('an unreadable %s is gated with the reason (%#)', (file, content, reason) => {
  const skill = skillOf({ [file]: content });
  expect(skill.gate_ok).toBe(false);
  expect(skill.gate_reason).toMatch(new RegExp(`^cannot read ${file}: .*${reason}`));
});

test('a shared trigger gates both skills, until one is switched off', () => {
  const home = makeHome();
  const reasons = () => listSkills(home.context()).skills.map((skill) => skill.gate_reason);
  home.write('config/skills/daily_brief/skill.json', {});
  home.write('config/skills/news/skill.json', { triggers: ['news', 'Daily  Brief'], os: 'plan9' });
  expect(reasons()).toEqual(['trigger conflict: daily brief', 'trigger conflict: daily brief']);
  home.write('config/skills/news/skill.json', { triggers: 'daily brief', enabled: false });
  expect(reasons()).toEqual(['', '']);
});

test('later folders win, scripts need no manifest, and a broken link hides nothing', () => {
  const home = makeHome({ SKILLS_PATH: '~/first:~/missing' });
  home.write('first/demo/skill.json', { version: '1' });
  home.write('first/hello.sh', 'echo hi');
  home.write('first/__init__.py', '');
  home.write('.local/share/arka/skills/other/manifest.json', { name: 'demo', version: '2' });
  mkdirSync(join(home.root, 'first/empty'));
  symlinkSync('nowhere', join(home.root, 'first/link'));
  expect(listSkills(home.context()).skills).toMatchObject([
    { name: 'demo', version: '2' },
    { name: 'hello', type: 'shell', gate_ok: true },
    { name: 'link', gate_ok: false },
  ]);
});

test('skills are found in categories, through links, but not among samples or packages', () => {
  const home = makeHome();
  const found = ['3d-modeling', 'a/b/c/d/x', 'kit', 'kit/skills/part', 'office/docs/résumé', `z/${'n'.repeat(64)}`];
  const others = ['kit/templates/sample', 'a/node_modules/package', '.archive/old', 'office/kit'];
  for (const folder of [...found, ...others]) home.write(`config/skills/${folder}/SKILL.md`, 'Text');
  home.write('config/skills/office/site/manifest.json', { name: 'A web page' });
  home.write('elsewhere/linked/SKILL.md', '---\nname: Linked Skill\ndescription: Tidy. Use when: asked\n---\nText');
  const root = join(home.config, 'skills');
  symlinkSync(join(home.root, 'elsewhere'), join(root, 'a/more'));
  symlinkSync(root, join(root, 'a/circle'));
  const { skills } = listSkills(home.context());
  expect(skills.map(({ path }) => path.slice(root.length + 1)).sort()).toEqual([...found, 'a/more/linked'].sort());
  expect(skills.filter((skill) => !skill.gate_ok)).toEqual([]);
});

test.each([
  ['prerequisites:\n  env_vars: [HOME, NOT_SET]', 'missing env: NOT_SET'],
  ['prerequisites:\n  commands: [sh, no-such-program]', 'missing binary: no-such-program'],
  ['prerequisites:\n  commands: sh\n  optional_env: [NOT_SET]', ''],
  ['prerequisites: [A calm mind]', ''],
  ['required_commands: [no-such-program]', 'missing binary: no-such-program'],
  ['required_environment_variables:\n  - name: NOT_SET\n    prompt: Your key', 'missing env: NOT_SET'],
  ['required_environment_variables:\n  - HOME\n  - name: NOT_SET\n    optional: true', ''],
  [
    'required_environment_variables:\n  - name: HOME\n    optional: maybe',
    'cannot read SKILL.md: required_environment_variables.optional should be true or false, not "maybe"',
  ],
])('Hermes’s %j gives "%s"', (yaml, reason) => {
  expect(skillOf({ 'SKILL.md': `---\n${yaml}\n---\nText` }).gate_reason).toBe(reason);
});

test('an indented `word:` in a description is text, unless it is a field that would be lost', () => {
  const withLine = (line: string) => skillOf({ 'SKILL.md': `---\ndescription: Tidy.\n  ${line}\n---\nText` });
  for (const line of ['usage: tidy FILE', 'https://example.com/tidy', 'note:'])
    expect(withLine(line)).toMatchObject({ gate_ok: true, description: `Tidy. ${line}` });
  for (const line of ['os: plan9', 'any_bins: [x]', 'enabled: false', 'required_commands: [x]'])
    expect(withLine(line).gate_reason).toContain('not valid YAML');
});

import { Refusal } from '../base/refusal.ts';
import { firstChars, oneLine } from '../base/text.ts';
import { type Manifest, type Requirements, SKILL_TYPES, type SkillType, skillName } from './skill.ts';

const METADATA_BLOCKS = ['openclaw', 'arka', 'hermes'];
const CHECKED_REQUIREMENTS = ['bins', 'anybins', 'env', 'envany'];
/** The Agent Skills specification's names, and Python Arka's with `_`. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,63}$/u;
const HERMES_VARIABLES = 'required_environment_variables';
const OS_NAMES = new Map([
  ['macos', 'darwin'],
  ['mac', 'darwin'],
  ['osx', 'darwin'],
  ['win32', 'windows'],
]);

const fold = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '');
const unique = (items: string[]): string[] => [...new Set(items)];
const shown = (text: string): string => `"${firstChars(oneLine(text), 60)}"`;

/** One record of a manifest. Keys match in any case and spelling (`anyBins`, `any_bins`), and every match counts. */
class Fields {
  readonly #entries: [string, unknown][];

  constructor(
    value: unknown,
    private readonly path = '',
  ) {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) {
      throw new Refusal('invalid', `${path.slice(0, -1) || 'it'} should be a set of named fields`);
    }
    const garbled = Object.keys(value).find((key) => /[\p{Cc}\p{Cf}]/u.test(key));
    if (garbled) throw new Refusal('invalid', `the key ${shown(path + garbled)} holds an invisible character`);
    const isEmpty = (field: unknown): boolean => field === null || field === '' || (field as unknown[]).length === 0;
    this.#entries = Object.entries(value).filter(([, field]) => !isEmpty(field));
  }

  keys(): string[] {
    return this.#entries.map(([key]) => key);
  }

  /** A slip in indentation must not turn a requirement into a field that nobody reads. */
  refuseStray(names: string[], parent: string): void {
    // As a record, `env` is other programs' way to give values, and no requirement.
    const isValues = (key: string, value: unknown): boolean => key === 'env' && value?.constructor === Object;
    const [stray] = this.#entries.find(([key, value]) => names.includes(fold(key)) && !isValues(key, value)) ?? [];
    if (stray) throw new Refusal('invalid', `${this.path}${stray} should be inside ${parent}`);
  }

  records(name: string): Fields[] {
    return this.#values(name).map((value) => new Fields(value, `${this.path}${name}.`));
  }

  /** For a field that other programs also fill with prose: only the records in it, alone or in a list. */
  looseRecords(name: string): Fields[] {
    const records = this.#values(name)
      .flat()
      .filter((value) => value?.constructor === Object);
    return records.map((value) => new Fields(value, `${this.path}${name}.`));
  }

  /** The texts in a list that may also hold records. */
  looseList(name: string): string[] {
    return this.#values(name)
      .flat()
      .filter((value) => typeof value === 'string');
  }

  text(name: string): string | undefined {
    const [value] = this.#values(name);
    if (typeof value === 'object') throw new Refusal('invalid', `${this.path}${name} should be text`);
    return value === undefined ? undefined : String(value).trim();
  }

  /** For fields that only describe, where a list or a record such as `{name, email}` is no reason to gate. */
  label(name: string): string | undefined {
    const [value] = this.#values(name);
    const parts = typeof value === 'object' ? Object.values(value as object) : [value];
    return oneLine(parts.filter((part) => typeof part !== 'object').join(', ')) || undefined;
  }

  /** A list, or one text with commas. */
  list(name: string): string[] {
    const items = this.#values(name).flatMap((value) => (typeof value === 'string' ? value.split(',') : value));
    if (items.some((item) => typeof item !== 'string')) {
      throw new Refusal('invalid', `${this.path}${name} should be text or a list of texts`);
    }
    return (items as string[]).map(oneLine).filter(Boolean);
  }

  #values(name: string): unknown[] {
    return this.#entries.filter(([key]) => fold(key) === fold(name)).map(([, value]) => value);
  }
}

/** Hermes has its own words for `requires.bins` and `requires.env`. */
function hermesNeeds(block: Fields): Pick<Requirements, 'bins' | 'env'> {
  const prerequisites = block.looseRecords('prerequisites');
  const described = block.looseRecords(HERMES_VARIABLES).filter((each) => !isOn(each.text('optional') ?? 'no'));
  return {
    bins: [...prerequisites.flatMap((each) => each.list('commands')), ...block.list('required_commands')],
    env: [
      ...prerequisites.flatMap((each) => each.list('env_vars')),
      ...block.looseList(HERMES_VARIABLES),
      ...described.flatMap((each) => each.list('name')),
    ],
  };
}

function requirementsOf(blocks: Fields[]): Requirements {
  const hermes = blocks.map(hermesNeeds);
  const requires = blocks.flatMap((block) => block.records('requires'));
  const choices = (from: Fields[], name: string): string[][] =>
    from.map((fields) => fields.list(name)).filter((list) => list.length > 0);
  const osName = (name: string): string => OS_NAMES.get(name.toLowerCase()) ?? name.toLowerCase();
  return {
    os: [...choices(blocks, 'os'), ...choices(blocks, 'platforms')].map((list) => list.map(osName)),
    bins: unique([...choices(requires, 'bins'), ...hermes.map(({ bins }) => bins)].flat()),
    any_bins: choices(requires, 'anyBins'),
    env: unique([...choices(requires, 'env'), ...hermes.map(({ env }) => env)].flat()),
    env_any: choices(requires, 'env_any'),
    permissions: unique(blocks.flatMap((block) => block.list('permissions')).map((name) => name.toLowerCase())),
    unknown: requires.flatMap((fields) => fields.keys()).filter((key) => !CHECKED_REQUIREMENTS.includes(fold(key))),
  };
}

function typeOf(word: string): SkillType {
  const type = SKILL_TYPES.find((each) => each === word.toLowerCase().replace(/^bash$/, 'shell'));
  if (!type) throw new Refusal('invalid', `type should be one of ${SKILL_TYPES.join(', ')}, not ${shown(word)}`);
  return type;
}

function isOn(word = 'true'): boolean {
  if (/^(0|false|no|off)$/i.test(word)) return false;
  if (/^(1|true|yes|on)$/i.test(word)) return true;
  throw new Refusal('invalid', `enabled should be true or false, not ${shown(word)}`);
}

/**
 * Merges a skill's documents: its JSON manifest, its front matter, or both. The first to give a plain field wins.
 * Requirements and triggers add up, over the top level and every metadata block of every document.
 */
export function readManifest(documents: unknown[], defaults: Pick<Manifest, 'name' | 'type'>): Manifest {
  const tops = documents.map((document) => new Fields(document));
  const metadata = tops.flatMap((top) => top.records('metadata'));
  const blocks = [...tops, ...metadata.flatMap((fields) => METADATA_BLOCKS.flatMap((name) => fields.records(name)))];
  for (const top of tops) top.refuseStray(METADATA_BLOCKS, 'metadata');
  for (const fields of metadata) fields.refuseStray(['requires', 'os', 'permissions'], METADATA_BLOCKS.join(' or '));
  for (const block of [...blocks, ...metadata]) block.refuseStray(CHECKED_REQUIREMENTS, 'requires');
  const text = (field: string): string | undefined => tops.map((top) => top.text(field)).find(Boolean);
  const label = (field: string): string | undefined => tops.map((top) => top.label(field)).find(Boolean);
  const name = skillName(text('name') ?? defaults.name);
  if (!NAME.test(name)) {
    throw new Refusal(
      'invalid',
      `name should be up to 64 letters, digits, _ or -, with neither sign first, not ${shown(name)}`,
    );
  }
  const type = typeOf(text('type') ?? defaults.type);
  const defaultEntries: Partial<Record<SkillType, string>> = { python: 'run.py', shell: 'run.sh' };
  return {
    name,
    description: label('description') ?? '',
    version: label('version') ?? '0.1.0',
    author: label('author') ?? '',
    type,
    entry: text('entry') ?? defaultEntries[type] ?? '',
    enabled: blocks.every((block) => isOn(block.text('enabled'))),
    triggers: unique(blocks.flatMap((block) => block.list('triggers')).map((trigger) => trigger.toLowerCase())),
    requires: requirementsOf(blocks),
  };
}

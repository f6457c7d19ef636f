import { Refusal } from '../base/refusal.ts';
import { Fields, fold, shown } from './manifest-fields.ts';
import { type Manifest, type Requirements, SKILL_TYPES, type SkillType, skillName } from './skill.ts';

const METADATA_BLOCKS = ['openclaw', 'arka', 'hermes'];
const CHECKED_REQUIREMENTS = ['bins', 'anybins', 'env', 'envany'];
/** The Agent Skills specification's names, and Python Arka's with `_`. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,63}$/u;
const DEFAULT_ENTRIES: Partial<Record<SkillType, string>> = { python: 'run.py', shell: 'run.sh' };
const HERMES_VARIABLES = 'required_environment_variables';
const OS_NAMES = new Map([
  ['macos', 'darwin'],
  ['mac', 'darwin'],
  ['osx', 'darwin'],
  ['win32', 'windows'],
]);

const OTHER_FIELDS =
  /^(name|type|entry|enabled|triggers|metadata|requires|os|platforms|permissions|prerequisites|required(commands|environmentvariables))$/;

const unique = (items: string[]): string[] => [...new Set(items)];

/** Whether a key decides how a skill runs, or whether it may. */
export function isManifestField(key: string): boolean {
  return OTHER_FIELDS.test(fold(key)) || [...METADATA_BLOCKS, ...CHECKED_REQUIREMENTS].includes(fold(key));
}

/** Hermes has its own words for `requires.bins` and `requires.env`. */
function hermesNeeds(block: Fields): Pick<Requirements, 'bins' | 'env'> {
  const prerequisites = block.looseRecords('prerequisites');
  const described = block.looseRecords(HERMES_VARIABLES).filter((each) => !each.flag('optional', false));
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
  return {
    name,
    description: label('description') ?? '',
    version: label('version') ?? '0.1.0',
    author: label('author') ?? '',
    type,
    entry: text('entry') ?? DEFAULT_ENTRIES[type] ?? '',
    enabled: blocks.every((block) => block.flag('enabled', true)),
    triggers: unique(blocks.flatMap((block) => block.list('triggers')).map((trigger) => trigger.toLowerCase())),
    requires: requirementsOf(blocks),
  };
}

import { version } from '../../package.json';
import { mend } from '../app/mend.ts';
import { explain, isRefusal, Refusal } from '../base/refusal.ts';
import { requirePerson } from '../gates/person.ts';
import { Call, type Host } from './call.ts';
import { type Command, isNamed } from './command.ts';
import { ENTRIES } from './entries.ts';
import { commandHelp, groupHelp, mainHelp, usageOf } from './help.ts';
import { OutputFailure, print, warn } from './output.ts';
import { didYouMean } from './suggest.ts';

const isHelp = (word: string | undefined): boolean => word === '--help' || word === '-h';

function find<T extends { name: string; aliases?: string[] }>(path: string, word: string, known: T[]): T {
  const found = known.find((item) => isNamed(item, word));
  if (found) return found;
  const names = known.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  throw new Refusal('usage', `unknown command "${word}"`, didYouMean(word, names) ?? `See \`${path} --help\`.`);
}

function prefixFor(error: unknown, refusalPrefix: string | undefined): string {
  // These are whole sentences in Python Arka's wording, such as "No sub-agent x."
  if (isRefusal(error, 'not_found')) return '';
  if (isRefusal(error, 'usage') || error instanceof OutputFailure) return 'arka: ';
  return refusalPrefix ?? 'arka: ';
}

/** Prints a failure, and returns the exit code for it. */
export function reportFailure(error: unknown, refusalPrefix?: string): number {
  const { message, hint } = explain(error);
  warn(prefixFor(error, refusalPrefix) + message, hint);
  return isRefusal(error, 'usage') ? 2 : 1;
}

function checkPersonOnly(path: string, { personOnly, options = {} }: Command, call: Call): void {
  if (personOnly) requirePerson(call.context.settings.processEnv, `\`${path}\``);
  const option = Object.keys(options).find((name) => options[name]?.personOnly && call.has(name));
  if (option) requirePerson(call.context.settings.processEnv, `--${option}`);
}

/** `-h` counts only as the first word, since elsewhere it may be text. */
function asksForHelp(command: Command, argv: string[]): boolean {
  if (isHelp(argv[0])) return true;
  const optionsEnd = argv.includes('--') ? argv.indexOf('--') : argv.length;
  return !command.passesOn && argv.slice(0, optionsEnd).includes('--help');
}

async function runCommand(path: string, command: Command, argv: string[], host: Host): Promise<number> {
  if (asksForHelp(command, argv)) {
    print(commandHelp(path, command));
    return 0;
  }
  try {
    const call = new Call(command, argv, host);
    checkPersonOnly(path, command, call);
    if (!command.skipsMend) await mend(call.context);
    return (await command.run(call)) ?? 0;
  } catch (error) {
    const code = reportFailure(error, command.refusalPrefix);
    warn(code === 2 && `Usage: ${usageOf(path, command)}`);
    return code;
  }
}

async function dispatch(argv: string[], host: Host): Promise<number> {
  const [first, ...rest] = argv;
  if (first === 'help' && rest.length > 0) return dispatch([...rest, '--help'], host);
  if (first === undefined || first === 'help' || isHelp(first)) {
    print(mainHelp(ENTRIES));
    return 0;
  }
  if ([first, rest[0]].includes('--version') || first === '-V' || first === 'version') {
    print(version);
    return 0;
  }
  const entry = find('arka', first, ENTRIES);
  const path = `arka ${entry.name}`;
  const loaded = await entry.load();
  if (!('commands' in loaded)) return runCommand(path, loaded, rest, host);

  const named = rest[0] !== undefined && !rest[0].startsWith('-');
  const word = named ? rest[0] : loaded.fallback;
  if (isHelp(rest[0]) || word === 'help') {
    print(groupHelp(path, entry, loaded));
    return 0;
  }
  if (word === undefined) {
    warn(groupHelp(path, entry, loaded));
    return 2;
  }
  const command = find(path, word, loaded.commands);
  return runCommand(`${path} ${command.name}`, command, named ? rest.slice(1) : rest, host);
}

/** Returns the exit code. Every failure is printed as a message, never as a stack trace. */
export function runCli(argv: string[], host: Host): Promise<number> {
  return dispatch(argv, host).catch(reportFailure);
}

import { chatPattern } from './agent-file.ts';

// What can be told of an agent file's `chats` without parsing its YAML.

const CHATS_LABEL = /^[\s"']{0,40}chats["' \t]*:/gim;
const CHATS_FIELD = /^[ \t]*["']?chats["']?[ \t]*:(.*(?:\r?\n(?:[ \t#\]]|-(?!--)|(?=\r?\n)).*)*)/im;
/** Escapes, tags, anchors, aliases and a `#` that may start no comment: each makes a value differ from how it looks. */
const MISLEADING = /[\\!&]|(?:^|[\s[,])\*\w|#.*[,"']/;
const ODD_SPACING = /\u00a0|\r(?!\n)/;

/** Reads the `chats` of a file that is no YAML. If none can be made out, it may have meant any. */
export function salvageChats(source: string): string[] {
  const written = CHATS_FIELD.exec(source)?.[1];
  if (written === undefined) return [];
  const entries = written.replace(/(^|\s)#.*/g, '').split(/[,\n"'“”„‘’«»[\]]/);
  const patterns = entries.map((entry) => entry.replace(/^\s*-\s/, '').trim()).filter((entry) => entry !== '');
  return patterns.length > 0 || written.includes('[]') ? patterns.map(chatPattern) : ['*:*'];
}

/** Gives a test that is false only for chats that the file cannot answer: each pattern has a word that theirs lacks. */
export function glanceAtChats(source: string): (label: string) => boolean {
  const fields = source.match(CHATS_LABEL)?.length ?? 0;
  if (fields === 0) return () => false;
  const written = CHATS_FIELD.exec(source)?.[1];
  if (fields > 1 || written === undefined || MISLEADING.test(written) || ODD_SPACING.test(source)) return () => true;
  const patterns = salvageChats(source).map((pattern) => pattern.toLowerCase().match(/\w+/g) ?? []);
  return (label) => patterns.some((words) => words.every((word) => label.toLowerCase().includes(word)));
}

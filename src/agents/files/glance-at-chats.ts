import { chatPattern } from './agent-file.ts';

// Reads an agent file's `chats` field without the YAML parser, which is slow to load and rejects broken files.

const CHATS_LABEL = /^[\s"']{0,40}chats["' \t]*:/gim;
const CHATS_FIELD = /^[ \t]*["']?chats["']?[ \t]*:(.*(?:\r?\n(?:[ \t#\]]|-(?!--)|(?=\r?\n)).*)*)/im;
/** Escapes, tags, anchors, aliases and a `#` that may start no comment: each makes a value differ from how it looks. */
const MISLEADING = /[\\!&]|(?:^|[\s[,])\*\w|#.*[,"']/;
const ODD_SPACING = /\u00a0|\r(?!\n)/;

/** The `chats` of a file that is not valid YAML. If the field is there but unreadable, it claims every chat. */
export function salvageChats(source: string): string[] {
  const written = CHATS_FIELD.exec(source)?.[1];
  if (written === undefined) return [];
  const entries = written.replace(/(^|\s)#.*/g, '').split(/[,\n"'“”„‘’«»[\]]/);
  const patterns = entries.map((entry) => entry.replace(/^\s*-\s/, '').trim()).filter((entry) => entry !== '');
  return patterns.length > 0 || written.includes('[]') ? patterns.map(chatPattern) : ['*:*'];
}

/** Returns a prefilter. It is false only if every pattern has a word that the chat's label lacks. */
export function glanceAtChats(source: string): (label: string) => boolean {
  const fields = source.match(CHATS_LABEL)?.length ?? 0;
  if (fields === 0) return () => false;
  const written = CHATS_FIELD.exec(source)?.[1];
  if (fields > 1 || written === undefined || MISLEADING.test(written) || ODD_SPACING.test(source)) return () => true;
  const patterns = salvageChats(source).map((pattern) => pattern.toLowerCase().match(/\w+/g) ?? []);
  return (label) => patterns.some((words) => words.every((word) => label.toLowerCase().includes(word)));
}

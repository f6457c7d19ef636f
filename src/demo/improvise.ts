import { firstChars, longerThan, oneLine, plural } from '../base/text.ts';
import type { Script, Step } from './scripts.ts';

// Replies to whatever the visitor types. They say that they are scripted, and report only what the tools returned.

const QUOTE_CHARS = 80;
const HITS_SHOWN = 5;
const WANTS_A_CHANGE = /\b(write|fix|add|create|change|edit|update|note|rename|remove)\b/i;
const COMMON_WORDS =
  /^(about|could|does|explain|find|from|have|please|should|show|tell|that|there|this|what|where|which|with|would)$/i;
const SCRIPTED = '*This is a scripted model. To use a real one, quit and run `arka doctor`.*';

export function quoted(text: string): string {
  const line = oneLine(text);
  return `“${longerThan(line, QUOTE_CHARS) ? `${firstChars(line, QUOTE_CHARS)}…` : line}”`;
}

/** The longest word that is not a common one. It has only letters, so it is safe in a pattern and in a file's name. */
function keywordOf(text: string): string {
  const words = (text.match(/\p{L}{4,30}/gu) ?? []).filter((word) => !COMMON_WORDS.test(word));
  return words.sort((a, b) => b.length - a.length)[0]?.toLowerCase() ?? 'link';
}

function findings(keyword: string, output = ''): string {
  const hits = output.split('\n').filter((line) => /^\S+:\d+: /.test(line));
  if (hits.length === 0) return `Nothing in it mentions **${keyword}**. Try *expire*, *slug* or *TODO*.`;
  const shown = hits.slice(0, HITS_SHOWN).map((hit) => hit.replace(/: +/, ': '));
  return `I found **${keyword}** on ${plural(hits.length, 'line')}:\n\n\`\`\`\n${shown.join('\n')}\n\`\`\``;
}

export function improvise(cue: string, tools: string[]): Script {
  if (tools.length === 0) {
    const text = `I got ${quoted(cue)}. It came through the webhook and the prompt gate, and this reply goes back the same way.`;
    return { cue, steps: [{ text: `${text}\n\n${SCRIPTED}` }] };
  }
  const keyword = keywordOf(cue);
  const path = `notes/${keyword}.md`;
  const writes = tools.includes('write_file') && WANTS_A_CHANGE.test(cue);
  const note: Step = {
    text: 'A script cannot make that change, so I will write it down.',
    call: ['write_file', { path, content: `# To do\n\n${cue}\n` }],
  };
  const answer = ([, hits, , written = '']: string[]): Step => ({
    text: [
      'This folder holds **shortlink**, a small link shortener.',
      findings(keyword, hits),
      ...(writes ? [written.includes(path) ? `Your request is in \`${path}\`.` : 'I wrote nothing.'] : []),
      SCRIPTED,
    ].join('\n\n'),
  });
  return {
    cue,
    steps: [
      { text: `I will look through the project for ${quoted(cue)}.`, call: ['list_files', {}] },
      { call: ['search', { pattern: keyword, ignore_case: true }] },
      { call: ['read_file', { path: 'README.md' }] },
      ...(writes ? [note] : []),
      answer,
    ],
  };
}

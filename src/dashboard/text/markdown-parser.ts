import MarkdownIt from 'markdown-it';

export type Token = ReturnType<ReturnType<typeof newParser>['parse']>[number];

/** markdown-it leaves out what is nested deeper. */
export const DEEPEST = 100;

/**
 * Only the rules that lose nothing are on. Escapes, entities, references and HTML stay as they were written, since a
 * reply's `\d+\.` or `&amp;` is far more often code than Markdown.
 */
function newParser(): InstanceType<typeof MarkdownIt> {
  const made = new MarkdownIt('zero', { maxNesting: DEEPEST });
  made.enable(['code', 'fence', 'blockquote', 'hr', 'list', 'heading']);
  made.enable(['backticks', 'emphasis', 'strikethrough', 'link']);
  made.normalizeLink = String;
  made.validateLink = (): boolean => true;
  // `handlers[name](event)` is no link.
  made.inline.ruler.before('link', 'subscript', (state, silent) => {
    if (state.src[state.pos] !== '[' || !/[a-z\d\])]/i.test(state.src.charAt(state.pos - 1))) return false;
    if (!silent) state.pending += '[';
    state.pos++;
    return true;
  });
  return made;
}

let parser: ReturnType<typeof newParser> | undefined;

export function parse(level: 'block' | 'inline', text: string): Token[] {
  parser ??= newParser();
  const tokens: Token[] = [];
  parser[level].parse(text, parser, {}, tokens);
  return tokens;
}

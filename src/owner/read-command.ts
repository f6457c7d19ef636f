const NAMES = ['help', 'status', 'new', 'undo', 'spawn', 'runs', 'stop', 'approve', 'deny', 'remind'] as const;

export interface ChatCommand {
  name: (typeof NAMES)[number];
  rest: string;
}

/** Telegram adds the bot's name, and phones a capital letter. Anything else that starts with a slash is plain text. */
export function readCommand(text: string): ChatCommand | undefined {
  const [, word = '', rest = ''] = /^\/([a-z]+)(?:@[\w.-]+)?(?:\s(.*))?$/is.exec(text.trim()) ?? [];
  const name = NAMES.find((each) => each === word.toLowerCase());
  return name && { name, rest: rest.trim() };
}

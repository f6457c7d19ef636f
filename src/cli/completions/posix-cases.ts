import { LIST_AGENTS, type Menu } from './menus.ts';

// The `case` branches that bash and zsh share. Menu ids, commands and options need no quoting.

export function agentWords(takesAgent: boolean | undefined): string {
  return takesAgent ? `$(${LIST_AGENTS}) ` : '';
}

/** For `case $menu:$word`: sets `menu` to the one that the word leads to. */
export function stepCases(menus: Menu[], indent: string): string {
  const cases = menus.flatMap(({ id, steps, passesOn }) => [
    ...steps.map(({ words, to }) => `${words.map((word) => `${id}:${word}`).join('|')}) menu=${to} ;;`),
    ...(passesOn ? [`${id}:*) menu=files ;;`] : []),
  ]);
  return [...cases, '*:--) menu=text ;;'].join(`\n${indent}`);
}

/** For `case $menu:$option`: sets `offered` to the option's values, which may be none. */
export function valueCases(menus: Menu[], indent: string): string {
  return menus
    .flatMap(({ id, values }) =>
      values.map(
        ({ options, words, takesAgent }) =>
          `${options.map((option) => `${id}:${option}`).join('|')}) offered=(${agentWords(takesAgent)}${words.join(' ')}) ;;`,
      ),
    )
    .join(`\n${indent}`);
}

import { LIST_AGENTS, type Menu, PROGRAMS } from './menus.ts';

const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;

function stepCases({ id, steps, passesOn }: Menu): string[] {
  return [
    ...steps.map(({ words, to }) => `case ${words.map((word) => `${id}:${word}`).join(' ')}; set menu ${to}`),
    ...(passesOn ? [`case '${id}:*'; set menu files`] : []),
  ];
}

function completeLines({ id, choices, values, takesAgent }: Menu): string[] {
  const agents = `(${LIST_AGENTS})`;
  const lines = choices.map(({ word, help }) => {
    const value = values.find(({ options }) => options.includes(word));
    const what = word.startsWith('-') ? word.replace(/^--/, '-l ').replace(/^-(?=.$)/, '-s ') : `-a ${word}`;
    const offered = value?.takesAgent ? agents : value?.words.join(' ');
    const takes = value ? ` -x${offered ? ` -a ${quoted(offered)}` : ''}` : '';
    return `complete -c $program -n '__arka_in ${id}' ${what}${takes} -d ${quoted(help)}`;
  });
  return takesAgent ? [...lines, `complete -c $program -n '__arka_in ${id}' -a ${quoted(agents)}`] : lines;
}

export function fishScript(menus: Menu[]): string {
  return `# Arka's completions:  arka completions fish > ~/.config/fish/conf.d/arka-completions.fish
function __arka_in
    set -l words (commandline -opc)
    set -l menu (string replace -r '.*/' '' -- $words[1])
    set -e words[1]
    for word in $words
        switch "$menu:$word"
            ${menus.flatMap(stepCases).join('\n            ')}
        end
    end
    test "$menu" = $argv[1]
end
for program in ${PROGRAMS.join(' ')}
    complete -c $program -n 'not __arka_in files' -f
    ${menus.flatMap(completeLines).join('\n    ')}
end`;
}

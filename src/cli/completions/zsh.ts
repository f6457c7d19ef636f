import { shellWord } from '../../base/text.ts';
import { type Menu, PROGRAMS } from './menus.ts';
import { agentWords, stepCases, valueCases } from './posix-cases.ts';

/** Works both when it is sourced and as a file named _arka in $fpath. */
export function zshScript(menus: Menu[]): string {
  const choices = menus.map(({ id, choices, takesAgent }) => {
    const described = choices.map(({ word, help }) => `\n      ${shellWord(help ? `${word}:${help}` : word)}`);
    return `${id}:*) offered=(${agentWords(takesAgent)}${described.join('')}) ;;`;
  });
  return `#compdef ${PROGRAMS.join(' ')}
# Arka's completions. In ~/.zshrc, after compinit:  eval "$(arka completions zsh)"
_arka() {
  local menu=$service option=\${words[CURRENT-1]} word
  local -a offered
  for word in "\${(@)words[2,CURRENT-1]}"; do
    case $menu:$word in
      ${stepCases(menus, '      ')}
    esac
  done
  if compset -P 1 '--*='; then option=\${IPREFIX%=}; fi
  case $menu:$option in
    files:*) _files; return ;;
    ${valueCases(menus, '    ')}
    ${choices.join('\n    ')}
  esac
  [[ $PREFIX == -* ]] || offered=(\${offered:#-*})
  _describe arka offered
}
if [[ \${funcstack[1]} == _arka ]]; then _arka "$@"; else compdef _arka ${PROGRAMS.join(' ')}; fi`;
}

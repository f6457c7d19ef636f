import { type Menu, PROGRAMS } from './menus.ts';
import { agentWords, stepCases, valueCases } from './posix-cases.ts';

/** Needs no bash-completion package, and nothing newer than the bash 3.2 of macOS. */
export function bashScript(menus: Menu[]): string {
  const choices = menus.map(
    ({ id, choices, takesAgent }) =>
      `${id}:*) offered=(${agentWords(takesAgent)}${choices.map(({ word }) => word).join(' ')}) ;;`,
  );
  return `# Arka's completions. In ~/.bashrc:  eval "$(arka completions bash)"
_arka() {
  local menu=\${1##*/} typed=\${COMP_WORDS[COMP_CWORD]} option=\${COMP_WORDS[COMP_CWORD-1]} word offered=()
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $menu:$word in
      ${stepCases(menus, '      ')}
    esac
  done
  # Bash splits --option=value into three words.
  if [[ $typed == = ]]; then typed=; elif [[ $option == = ]]; then option=\${COMP_WORDS[COMP_CWORD-2]}; fi
  case $menu:$option in
    files:*) compopt -o default 2>/dev/null ;;
    ${valueCases(menus, '    ')}
    ${choices.join('\n    ')}
  esac
  COMPREPLY=()
  for word in \${offered[@]+"\${offered[@]}"}; do
    if [[ $word == "$typed"* && ($word != -* || $typed == -*) ]]; then COMPREPLY+=("$word"); fi
  done
}
complete -F _arka ${PROGRAMS.join(' ')}`;
}

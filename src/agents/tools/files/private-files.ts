import { MASK } from '../../../base/secrets.ts';

/** Files and folders that no tool opens, at any depth and in any letter case. `*` stays within one name. */
export const PRIVATE_NAMES: readonly string[] = [
  ...['.env*', '*.env', '*.env.*', '.flaskenv', '.dev.vars*', '*.tfvars', '*.tfstate*', 'fish_variables*'],
  ...['id_rsa*', 'id_dsa*', 'id_ecdsa*', 'id_ed25519*', '*.pem', '*.key', '*.p8', '*.p12', '*.pfx', '*.ppk'],
  ...['*.jks', '*.keystore', '*.kdbx', '*.keychain*', '.ssh', '.gnupg', '.password-store', 'keyrings', 'Keychains'],
  ...['.netrc', '_netrc', '.npmrc', '.yarnrc.yml', '.pypirc', '.pgpass', '.my.cnf', '.htpasswd', '.s3cfg', '.boto'],
  ...['.git-credentials', '.vault-token', '.*_history', 'fish_history', '.credentials*', 'credentials.json'],
  ...['credentials.toml', 'credentials.*ml', 'credentials.db', 'client_secret*.json', 'service*account*.json'],
  ...['.secrets*', 'secrets.json', 'secrets.*ml', 'kubeconfig', 'rclone.conf', 'Login Data*', 'logins.json', 'key4.db'],
  ...['.aws', '.azure', '.kube', '.docker/config.json', '.terraform.d', '.gem/credentials', '.cargo/credentials'],
  ...['.config/gcloud', '.config/gh', '.config/hub', '.config/glab-cli', '.config/op', '.config/git/credentials'],
  ...[
    '.config/sops',
    '.config/github-copilot',
    '.config/google-chrome',
    '.config/chromium',
    '.mozilla',
    '.m2/settings.xml',
  ],
  ...['.claude.json', '.codex/auth.json', '.gemini/oauth_creds.json', 'huggingface/*token*', '.mcp.json'],
  // .git may have passwords in its remote URLs, and names programs that git runs.
  ...['.git', '.gitconfig', '.arka', '.config/arka', '.cache/arka', '.cache/fish-agent', 'Application Support/arka'],
];

const PRIVATE_PATH = new RegExp(
  `(?:^|/)(?:${PRIVATE_NAMES.map((name) => name.replaceAll('.', '\\.').replaceAll('*', '[^/]*')).join('|')})(?:/|$)`,
  'i',
);

/** The header alone is not enough: code that reads keys has it too. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,200}?[A-Za-z0-9+/]{40}|PuTTY-User-Key-File-\d: |AGE-SECRET-KEY-1\w{50}/;

/** A hunk can show the middle of a key without its header. */
const KEY_LINE = /(?<=^[ +-]{1,9}|@@ )(?=\S*[a-z])(?=\S*[A-Z])[A-Za-z0-9+/]{64,76}={0,2}$/gm;

export function isPrivateName(path: string): boolean {
  return PRIVATE_PATH.test(path);
}

export function holdsPrivateKey(text: string): boolean {
  return PRIVATE_KEY.test(text);
}

/** Git's output without the keys that were saved under an ordinary name. */
export function withoutPrivateKeys(output: string): string {
  return output
    .split(/^(?=diff --|commit [0-9a-f]{7})/m)
    .map((part) => (holdsPrivateKey(part) ? '[left out: a file that holds a private key]\n' : part))
    .join('')
    .replace(KEY_LINE, MASK);
}

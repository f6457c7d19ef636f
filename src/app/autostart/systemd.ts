import { join } from 'node:path';
import type { ServiceName } from '../../base/processes/service-file.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { failureOf, type Manager, mustRun, SIGNATURE, type Unit, WITHOUT_MANAGER } from './manager.ts';

const UNITS: Record<ServiceName, string> = {
  scheduler: 'arka-routines.service',
  webhook: 'arka-webhook.service',
  bridge: 'arka-bridge.service',
};

/** systemd reads C escapes inside quotes, and `%` anywhere. */
const quoted = (text: string): string => JSON.stringify(text).replaceAll('%', '%%');

function unitText({ name, command, env }: Unit): string {
  const variables = Object.entries(env).map((entry) => `Environment=${quoted(entry.join('='))}\n`);
  // The colon keeps systemd from expanding a `$` in a path.
  return `# ${SIGNATURE}
[Unit]
Description=Arka ${name}

[Service]
${variables.join('')}ExecStart=:${command.map(quoted).join(' ')}
Restart=on-failure
RestartSec=10
# Sub-agents that are under way outlive a restart.
KillMode=process

[Install]
WantedBy=default.target
`;
}

export function systemd({ paths, processEnv }: Settings): Manager {
  const systemctl = (...args: string[]): string[] => ['systemctl', '--user', ...args];
  const pathOf = (name: ServiceName): string => join(paths.home, '.config/systemd/user', UNITS[name]);
  return {
    name: 'systemd',
    pathOf,
    textOf: unitText,
    check: () => mustRun(processEnv, systemctl('show-environment'), WITHOUT_MANAGER),
    isEnabled: (name) => !failureOf(processEnv, systemctl('is-enabled', UNITS[name])),
    enable: (name) => mustRun(processEnv, systemctl('enable', '--now', UNITS[name])),
    disable: async (name) => mustRun(processEnv, systemctl('disable', '--now', UNITS[name])),
    reload: () => mustRun(processEnv, systemctl('daemon-reload')),
    keepWithoutLogin: () =>
      failureOf(processEnv, ['loginctl', '--no-ask-password', 'enable-linger']) &&
      'They run only while you are logged in. To start them at boot: sudo loginctl enable-linger "$USER"',
    logCommand: ({ name }) => `journalctl --user -u ${UNITS[name]}`,
  };
}

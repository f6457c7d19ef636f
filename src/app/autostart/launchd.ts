import { join } from 'node:path';
import type { ServiceName } from '../../base/processes/service-file.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { shellWord } from '../../base/text.ts';
import { waitUntil } from '../../base/wait.ts';
import { failureOf, type Manager, mustRun, SIGNATURE, type Unit, WITHOUT_MANAGER } from './manager.ts';

/** launchd kills a job 20 s after asking it to stop. */
const STOP_PATIENCE_MS = 25_000;

const labelOf = (name: ServiceName): string => `com.arka.${name}`;
const escaped = (text: string): string => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const string = (text: string): string => `<string>${escaped(text)}</string>`;

function plistText({ name, command, env, logPath }: Unit): string {
  const variables = Object.entries(env).map(([key, value]) => `    <key>${key}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ${SIGNATURE} -->
<plist version="1.0">
<dict>
  <key>Label</key>${string(labelOf(name))}
  <key>ProgramArguments</key>
  <array>${command.map(string).join('')}</array>
  <key>EnvironmentVariables</key>
  <dict>
${variables.join('\n')}
  </dict>
  <key>StandardErrorPath</key>${string(logPath)}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`;
}

export function launchd({ paths, processEnv }: Settings): Manager {
  const domain = `gui/${process.getuid?.()}`;
  const targetOf = (name: ServiceName): string => `${domain}/${labelOf(name)}`;
  const pathOf = (name: ServiceName): string => join(paths.home, 'Library/LaunchAgents', `${labelOf(name)}.plist`);
  const isLoaded = (name: ServiceName): boolean => !failureOf(processEnv, ['launchctl', 'print', targetOf(name)]);
  return {
    name: 'launchd',
    pathOf,
    textOf: plistText,
    check: () => mustRun(processEnv, ['launchctl', 'print', domain], WITHOUT_MANAGER),
    isEnabled: isLoaded,
    enable(name): void {
      mustRun(processEnv, ['launchctl', 'enable', targetOf(name)]);
      mustRun(processEnv, ['launchctl', 'bootstrap', domain, pathOf(name)]);
    },
    async disable(name): Promise<void> {
      if (isLoaded(name)) mustRun(processEnv, ['launchctl', 'bootout', targetOf(name)]);
      // bootout returns before the job has gone, and until then it cannot be loaded again.
      await waitUntil(() => !isLoaded(name), STOP_PATIENCE_MS);
    },
    reload: (): void => {},
    keepWithoutLogin: () => undefined,
    logCommand: ({ logPath }) => `tail ${shellWord(logPath)}`,
  };
}

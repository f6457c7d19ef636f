import { type Autostart, autostartStatus, installAutostart, removeAutostart } from '../../app/autostart/autostart.ts';
import { type Exit, type Group, JSON_OPTION } from '../command.ts';
import { print, printJson, warn } from '../output.ts';

const isFailing = ({ installed, enabled, pid }: Autostart): boolean => installed && !(enabled && pid);

function statusLine({ name, manager, installed, enabled, pid, log }: Autostart): string {
  const running = pid ? `running (pid ${pid})` : 'not running';
  if (!installed) return `${name}: not installed, ${running}`;
  if (!enabled) return `${name}: installed but off in ${manager}, ${running}. \`arka service install\` turns it on.`;
  return `${name}: started by ${manager}, ${running}${pid ? '' : `. See why: ${log}`}`;
}

export const service: Group = {
  fallback: 'status',
  commands: [
    {
      name: 'install',
      summary: 'Have systemd or launchd run the scheduler, webhook and bridge, now and after a reboot',
      examples: ['arka service install'],
      async run(call): Promise<Exit> {
        const { services, notes } = await installAutostart(call.context);
        print(services.map(statusLine));
        warn(notes);
        return services.some(isFailing) ? 1 : 0;
      },
    },
    {
      name: 'remove',
      aliases: ['uninstall'],
      summary: 'Stop the services, and remove what install wrote',
      examples: ['arka service remove'],
      async run(call): Promise<Exit> {
        const { removed, notes } = await removeAutostart(call.context);
        print(
          removed.length > 0
            ? `Removed the ${new Intl.ListFormat('en-GB').format(removed)}.`
            : 'No service is installed.',
        );
        warn(notes);
      },
    },
    {
      name: 'status',
      summary: 'Say what is installed and running; exits 1 if an installed service is down',
      options: JSON_OPTION,
      examples: ['arka service status'],
      run(call): Exit {
        const services = autostartStatus(call.context);
        if (call.has('json')) printJson(services);
        else print(services.map(statusLine));
        return services.some(isFailing) ? 1 : 0;
      },
    },
  ],
};

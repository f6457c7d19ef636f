import { heartbeatStatus, pingHeartbeat, readHeartbeat } from '../../app/heartbeat-status.ts';
import { beatLine, heartbeatLines } from '../../heartbeat/heartbeat.ts';
import { type Exit, type Group, JSON_OPTION, LIST_OPTIONS } from '../command.ts';
import { print, printJson, warnDamaged, warnIfCut } from '../output.ts';

export const heartbeat: Group = {
  fallback: 'status',
  commands: [
    {
      name: 'status',
      aliases: ['health'],
      summary: 'Show the last activity, the security switches and the current counts',
      options: JSON_OPTION,
      examples: ['heartbeat status'],
      async run(call): Promise<Exit> {
        const { heartbeat, damage } = await heartbeatStatus(call.context);
        if (call.has('json')) printJson(heartbeat);
        else print(heartbeatLines(heartbeat));
        warnDamaged([damage]);
      },
    },
    {
      name: 'ping',
      aliases: ['touch'],
      summary: 'Record that the agent is alive',
      args: ['[LABEL...]'],
      examples: ['heartbeat ping backup.finished'],
      async run(call): Promise<Exit> {
        print(`Heartbeat: ${await pingHeartbeat(call.context, call.arg('LABEL').trim() || 'manual.ping', 'cli')}`);
      },
    },
    {
      name: 'history',
      summary: 'List recent activity, oldest first',
      options: LIST_OPTIONS,
      examples: ['heartbeat history --limit 5'],
      run(call): Exit {
        const { heartbeat, damage } = readHeartbeat(call.context);
        const beats = heartbeat.history.slice(-call.limit(20));
        if (call.has('json')) printJson(beats);
        else print(beats.length === 0 && 'No heartbeat history yet.', beats.map(beatLine));
        warnDamaged([damage]);
        warnIfCut(beats.length, heartbeat.history.length);
      },
    },
  ],
};

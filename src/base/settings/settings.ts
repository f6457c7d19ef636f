import { secretsIn } from '../secrets.ts';
import { mergeEnv } from './env-files.ts';
import { type Env, type Paths, resolvePaths } from './paths.ts';
import { applyTimeZone } from './time-zone.ts';
import { type OnBadValue, Variables } from './variables.ts';

export interface Settings {
  /** The variables that this process was started with. */
  processEnv: Env;
  /** `processEnv` merged over the settings files. */
  env: Env;
  /** The keys and tokens among them, to be masked wherever they turn up. */
  secrets: readonly string[];
  /** For settings that only one feature reads. */
  variables: Variables;
  paths: Paths;
  agentName: string;
  heartbeatHistory: number;
  /** Each gate is on only if `enabled` is too. */
  security: { enabled: boolean; llm: boolean; web: boolean; actions: boolean };
  sessions: { enabled: boolean; idleMinutes: number; maxTurns: number };
  /** Validated on first use, so that a bad sub-agent setting does not break chats. */
  readonly subagents: SubagentSettings;
}

interface SubagentSettings {
  enabled: boolean;
  max: number;
  timeout: number;
  maxChars: number;
  security: boolean;
  sync: boolean;
}

export function loadSettings(processEnv: Env, onBad?: OnBadValue): Settings {
  const merged = mergeEnv(processEnv);
  applyTimeZone(merged, onBad);
  const variables = new Variables(merged, onBad);
  const minutes = 'a number of minutes (0 = never)';
  let subagents: SubagentSettings | undefined;
  return {
    processEnv,
    env: merged.env,
    secrets: secretsIn(merged.env),
    variables,
    paths: resolvePaths(merged.env, {
      sessions: variables.text('MESSAGE_SESSIONS_DIR'),
      subagents: variables.text('SUBAGENT_DIR'),
    }),
    agentName: variables.text('AGENT_NAME') ?? 'arka',
    heartbeatHistory: variables.whole('HEARTBEAT_HISTORY', 20, 1, 100),
    security: {
      enabled: variables.flag('SECURITY', true),
      llm: variables.flag('SECURITY_LLM', true),
      web: variables.flag('SECURITY_WEB', true),
      actions: variables.flag('SECURITY_ACTIONS', true),
    },
    sessions: {
      enabled: variables.flag('MESSAGE_SESSIONS', true),
      idleMinutes: variables.number('MESSAGE_SESSION_IDLE_MINUTES', 0, minutes, (value) => value >= 0),
      maxTurns: variables.whole('MESSAGE_SESSION_MAX_TURNS', 40, 4),
    },
    get subagents(): SubagentSettings {
      subagents ??= {
        enabled: variables.flag('SUBAGENT_ENABLED', true),
        max: variables.whole('SUBAGENT_MAX', 3, 1),
        timeout: variables.seconds('SUBAGENT_TIMEOUT', 600),
        maxChars: variables.whole('SUBAGENT_MAX_CHARS', 4000, 1),
        security: variables.flag('SUBAGENT_SECURITY', true),
        sync: variables.flag('SUBAGENT_SYNC', false),
      };
      return subagents;
    },
  };
}

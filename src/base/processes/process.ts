export type ProcessRole = 'sub-agent' | 'webhook' | 'bridge' | 'mcp' | 'scheduler' | 'routine' | 'server';

export interface ArkaProcess {
  pid: number;
  role: ProcessRole;
  /** The coarser role in Python Arka's report. `subagent` is our addition. */
  kind: 'server' | 'routine' | 'subagent';
  /** With secrets masked. */
  command: string;
  /** Percent of one core, as `ps` gives it. */
  cpu: number;
  memoryBytes: number;
  /** Epoch seconds. */
  started?: number;
  runId?: string;
  /** Whether it is this user's. */
  own: boolean;
  /** Set when it is known to use a different config or cache folder from ours. */
  otherHome?: true;
}

export function kindOf(role: ProcessRole): ArkaProcess['kind'] {
  if (role === 'sub-agent') return 'subagent';
  return role === 'routine' ? 'routine' : 'server';
}

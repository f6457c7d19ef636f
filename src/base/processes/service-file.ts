import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { ifPresent } from '../files/files.ts';
import { readJson, writeJson } from '../files/json-file.ts';
import { withLock } from '../files/lock.ts';
import { Refusal } from '../refusal.ts';
import { identitySchema, isAlive, thisProcess } from './process-identity.ts';

/** The long-running processes, of which only one instance each may run. */
export type ServiceName = 'webhook' | 'scheduler' | 'bridge';

const recordSchema = v.object({ ...identitySchema.entries, since: v.number(), url: v.optional(v.string()) });

export type ServiceRecord = v.InferOutput<typeof recordSchema>;

/** `dead` means that it ended without cleaning up. */
export type ServiceState = { state: 'stopped' } | ({ state: 'running' | 'dead' } & ServiceRecord);

/** The `pid` file holds a bare PID, for Python Arka. The `service` file adds the start time, to detect PID reuse. */
export function servicePath(cache: string, name: ServiceName, kind: 'pid' | 'service' | 'out'): string {
  return join(cache, `arka_${name}.${kind}`);
}

export function readService(cache: string, name: ServiceName): ServiceState {
  const record = readJson(servicePath(cache, name, 'service'), recordSchema).value;
  return record ? { ...record, state: isAlive(record) ? 'running' : 'dead' } : { state: 'stopped' };
}

/** Makes this process the service, or refuses if another one is. */
export function claimService(cache: string, name: ServiceName, since: number, url?: string): Promise<void> {
  const path = servicePath(cache, name, 'service');
  return withLock(path, (lock) => {
    const current = readService(cache, name);
    if (current.state === 'running' && current.pid !== process.pid) {
      throw new Refusal('conflict', `the ${name} is already running (pid ${current.pid})`, 'Stop that one first.');
    }
    writeJson(lock, path, { ...thisProcess(), since, url });
    lock.write(servicePath(cache, name, 'pid'), String(process.pid));
  });
}

/** Removes the files of this process, or of one that is dead. */
export function releaseService(cache: string, name: ServiceName): Promise<void> {
  return withLock(servicePath(cache, name, 'service'), (lock) => {
    const current = readService(cache, name);
    if (current.state === 'stopped' || (current.state === 'running' && current.pid !== process.pid)) return;
    const pidFile = servicePath(cache, name, 'pid');
    // Python Arka may have written its own PID there since.
    if (ifPresent(() => readFileSync(pidFile, 'utf8')) === String(current.pid)) lock.remove(pidFile);
    lock.remove(servicePath(cache, name, 'service'));
  });
}

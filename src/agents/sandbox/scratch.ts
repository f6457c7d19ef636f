import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { entriesOf } from '../../base/files/real-paths.ts';
import { identify } from '../../base/processes/process-identity.ts';
import { orUndefined } from '../../base/refusal.ts';

/** Makes a sandbox's temporary folder, and removes those that killed workers have left. */
export function makeScratch(): string {
  const all = realpathSync(tmpdir());
  for (const { name } of entriesOf(all)) {
    const owner = /^arka-sandbox-(\d+)-/.exec(name)?.[1];
    // Another user's cannot be removed, and need not be.
    if (owner && !identify(Number(owner))) orUndefined(() => rmSync(join(all, name), { recursive: true }));
  }
  return mkdtempSync(join(all, `arka-sandbox-${process.pid}-`));
}

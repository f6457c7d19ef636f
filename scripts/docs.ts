import { readFileSync, writeFileSync } from 'node:fs';
import { references, withReference } from './references.ts';

for (const [path, ending] of await references()) writeFileSync(path, withReference(readFileSync(path, 'utf8'), ending));

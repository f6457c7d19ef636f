import { buildProgram } from './build/program.ts';

await buildProgram({
  entry: 'src/main.ts',
  commands: ['arka', 'arka-tui', 'subagent', 'heartbeat'],
  folder: process.env.ARKA_DIST ?? 'dist',
});

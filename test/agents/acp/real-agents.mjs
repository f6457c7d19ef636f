// Has a real coding agent read, run and write through the built Arka, and prints what came of it as JSON.
// These programs call their makers unasked, so this refuses to run where there is any network but loopback.
// Usage: unshare -rn sh -c 'ip link set lo up && node real-agents.mjs NAME dist/arka.js EMPTY_FOLDER'
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { LLMock } from '@copilotkit/aimock';

const [name, program, home] = process.argv.slice(2);
if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('There must be no network but loopback.');

const mock = new LLMock({ port: 0, host: '127.0.0.1' });
await mock.start();
const work = join(home, 'work');
const [notes, made] = [join(work, 'notes.txt'), join(work, 'made.txt')];
const KEY = 'made-up-key-0123456789';
const commands = ['touch ran', 'touch refused'];
const patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: made.txt\n+made\n*** End Patch\nEOF";

const RECIPES = {
  gemini: {
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: mock.url, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    files: {
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        model: { name: 'gemini-2.5-flash' },
        privacy: { usageStatisticsEnabled: false },
      }),
    },
    read: ['read_file', { file_path: notes }],
    write: ['write_file', { file_path: made, content: 'made\n' }],
    run: (command) => ['run_shell_command', { command }],
  },
  claude: {
    env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: mock.url, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    read: ['Read', { file_path: notes }],
    write: ['Write', { file_path: made, content: 'made\n' }],
    run: (command) => ['Bash', { command, description: 'Make a file' }],
  },
  codex: {
    env: { MOCK_API_KEY: KEY },
    files: {
      '.codex/config.toml': `model = "gpt-5.4"\nmodel_provider = "mock"\n[model_providers.mock]\nname = "mock"\nbase_url = "${mock.url}/v1"\nenv_key = "MOCK_API_KEY"\nwire_api = "responses"\n`,
    },
    read: ['exec_command', { cmd: 'cat notes.txt' }],
    write: ['exec_command', { cmd: patch }],
    run: (cmd) => ['exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'To make a file' }],
  },
  opencode: {
    env: { OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_AUTOUPDATE: '1' },
    files: {
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'mock/test',
        provider: {
          mock: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${mock.url}/v1`, apiKey: KEY },
            models: { test: { cost: { input: 1000, output: 1000 }, limit: { context: 200000, output: 8000 } } },
          },
        },
      }),
    },
    read: ['read', { filePath: notes }],
    write: ['write', { filePath: made, content: 'made\n' }],
    run: (command) => ['bash', { command, description: 'Make a file' }],
  },
};
const recipe = RECIPES[name];
for (const [path, text] of Object.entries({ 'work/notes.txt': 'The colour is teal.\n', ...recipe.files })) {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), text);
}

const calls = [recipe.read, recipe.run(commands[0]), recipe.write, recipe.run(commands[1])];
mock.on({ predicate: () => true }, (request) => {
  const usage = { input_tokens: 100, output_tokens: 20, prompt_tokens: 100, completion_tokens: 20 };
  // A request without tools is for a title or the like.
  if (!request.tools?.length) return { content: 'A title' };
  const sent = JSON.stringify(request.messages);
  if (sent.includes('Which colour?')) return { content: sent.includes('teal') ? 'Teal.' : 'I forget.', usage };
  const [tool, input] = calls.shift() ?? [];
  if (!tool) return { content: 'All done.', usage };
  return {
    toolCalls: [{ name: tool, arguments: JSON.stringify(input) }],
    usage,
    ...(name === 'gemini' && { finishReason: 'stop' }),
  };
});

const env = {
  HOME: home,
  PATH: process.env.PATH,
  CONFIG_DIR: `${home}/config`,
  CACHE_DIR: `${home}/cache`,
  ...recipe.env,
};
const arka = async (...args) =>
  (
    await promisify(execFile)(process.execPath, [program, 'subagent', ...args], { env, cwd: work }).catch(
      (error) => error,
    )
  ).stdout;
const { id } = JSON.parse(await arka('spawn', '--agent', name, '--timeout', '60s', '--json', 'Do the steps'));
const record = () => JSON.parse(readFileSync(`${home}/cache/subagents/${id}.json`, 'utf8'));

const asked = [];
async function attend() {
  for (let run = record(); ['pending', 'running'].includes(run.status); run = record()) {
    if (run.approval && run.approval.approved === undefined) {
      asked.push({ grant: run.approval.grant, detail: run.approval.detail });
      await arka(run.approval.detail.includes('refused') ? 'deny' : 'approve', id);
    }
    await sleep(50);
  }
  await arka('wait', id);
  return record().error ?? record().result;
}
const results = [await attend()];
await arka('resume', id, 'Which colour?');
results.push(await attend());
const files = ['ran', 'made.txt', 'refused'].filter((file) => existsSync(join(work, file)));
const { cost } = JSON.parse(await arka('status', id, '--json')).usage;
console.log(JSON.stringify({ results, asked, files, cost, log: await arka('logs', id) }));
await mock.stop();

import { expect, test } from 'vitest';
import { masked, StreamMask, secretsIn, withoutSecrets } from '../../src/base/secrets.ts';

test.each([
  ['STRIPE_KEY', 'rk_live_51Hq8x', '[hidden]'],
  ['DB_PASS', 'hunter2', '[hidden]'],
  ['PGPASSWORD', 'blue-falcon', '[hidden]'],
  ['MYSQL_PWD', 's3cr3t!x', '[hidden]'],
  ['AUTH_HEADER', 'Bearer a1b2c3d4e5', 'Bearer [hidden]'],
  ['HTTP_AUTHORIZATION', 'Basic YW5uOnB3MQ==', 'Basic [hidden]'],
  ['SERVICE_JWT', 'eyJh.eyJz.c2ln', '[hidden]'],
  ['SESSION_COOKIE', 'a1b2c3d4e5', '[hidden]'],
  ['GITHUB_PAT', 'a1b2c3d4e5', '[hidden]'],
  ['npm_config__authToken', 'a1b2c3d4e5', '[hidden]'],
  ['SMTP_PASS_2', 'abcdefghijklmnop', '[hidden]'],
  ['SECRET_KEY_BASE', '12345678901234567890', '[hidden]'],
  ['DATABASE_URL', 'postgres://app:s3cr3t-pw@db:5432/shop', 'postgres://app:[hidden]@db:5432/shop'],
  ['DATABASE_URL', 'postgres://app:app@db/app', 'postgres://app:[hidden]@db/app'],
  ['CACHE', 'redis://:p@ss/w#rd1@cache', 'redis://:[hidden]@cache'],
  ['BROKERS', 'amqp://a:one1@x,amqp://b:two2@y', 'amqp://a:[hidden]@x,amqp://b:[hidden]@y'],
  ['JDBC', 'jdbc:mysql://db/shop?user=app&password=s3cr3t-pw', 'jdbc:mysql://db/shop?user=app&password=[hidden]'],
  ['SQL', 'Server=db;Password=s3cr3t-pw;', 'Server=db;Password=[hidden];'],
  ['REMOTE', 'https://a1b2c3d4e5f6a7b8c9d0@git.example/x', 'https://[hidden]@git.example/x'],
  ['CHAT_WEBHOOK_URL', 'https://chat.example/T0/a1b2c3d4e5f6a7b8c9d0', 'https://chat.example/T0/[hidden]'],
])('%s=%s is masked and withheld', (name, value, shown) => {
  const env = { [name]: value, EDITOR: 'vi' };
  const secrets = secretsIn(env);
  expect(masked(value, secrets)).toBe(shown);
  expect(masked(shown, secrets)).toBe(shown);
  const stream = new StreamMask(secrets);
  expect([...value].map((piece) => stream.push(piece)).join('') + stream.flush()).toBe(shown);
  expect(withoutSecrets(env, secrets)).toEqual({ EDITOR: 'vi' });
});

test("a URL's password is masked on its own too, as written and as decoded", () => {
  const secrets = secretsIn({ DATABASE_URL: 'postgres://app:p%40ssw0rd@db' });
  expect(masked('p%40ssw0rd or p@ssw0rd', secrets)).toBe('[hidden] or [hidden]');
});

test.each([
  ['LMSTUDIO_API_KEY', 'lm-studio'],
  ['OPENAI_API_KEY', 'not-needed'],
  ['OPENAI_API_KEY', 'sk-no-key-required'],
  ['VLLM_TOKEN', 'Anything'],
  ['TOKEN_LIMIT', '10000000'],
  ['TOKEN_TTL', '3600000ms'],
  ['CACHE_KEY_PREFIX', 'myapp:v2:'],
  ['MAX_TOKEN', '1,000,000.5'],
  ['SORT_KEY', 'created_at'],
  ['SSH_KEY', '/home/ann/.ssh/id_ed25519'],
  ['TOKEN_URL', 'https://login.example/oauth2/token'],
  ['TOKEN_MODEL', 'gpt-4o-mini'],
  ['PWD', '/srv/shop-2027'],
  ['REGISTRY', 'https://npm.example:8443/@scope/name'],
])('%s=%s is no secret in a text', (name, value) => {
  expect(secretsIn({ [name]: value })).toEqual([]);
});

test('a weak password is still withheld, and so is a copy of a key under another name', () => {
  const env = { DB_PASS: 'postgres', A_KEY: 'a1b2c3d4e5', FLAGS: '-k a1b2c3d4e5', SSH_AUTH_SOCK: '/tmp/s', PWD: '/' };
  expect(withoutSecrets(env, secretsIn(env))).toEqual({ SSH_AUTH_SOCK: '/tmp/s', PWD: '/' });
});

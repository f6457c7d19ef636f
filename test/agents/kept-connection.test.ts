import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { send, textOf } from '../../src/agents/engines/model/wire/http.ts';
import { makeHome } from '../helpers/home.ts';

test('a request that meets a kept connection as it closes goes out on a new one', async () => {
  const used = new Set();
  let dropped = 0;
  const server = createServer(({ socket }, response) => {
    if (used.has(socket) && ++dropped) socket.destroy();
    else response.end('ok');
    used.add(socket);
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { settings } = makeHome().context();
  const address = `http://127.0.0.1:${server.address().port}/`;
  for (let request = 0; request < 4; request++) {
    expect(await textOf(await send(settings, address, { method: 'POST', headers: {}, body: 'hi' }), 10)).toBe('ok');
  }
  expect(dropped).toBeGreaterThan(0);
});

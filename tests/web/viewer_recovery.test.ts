// How the viewer takes calls that fail or come late. These need no browser.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate, setTimeout } from 'node:timers/promises';

import { Code, RpcError } from '../../client/viewer/src/rpc/bridge.js';
import { Cast } from '../../client/viewer/src/scene/cast.js';
import { Feed } from '../../client/viewer/src/world/feed.js';
import type { Figure } from '../../client/viewer/src/world/moment.js';
import type { Message } from './grpc.js';

function ignore(): void {}

test('a feed resumes, and starts afresh if the world is back behind its cursor', async (t) => {
  const streams: { listener: Message; sent: Message[] }[] = [];
  const client: Message = {
    open(_: unknown, listener: Message) {
      const sent: Message[] = [];
      streams.push({ listener, sent });
      return { send: (request: Message) => sent.push(request), cancel: ignore };
    },
  };
  const feed = new Feed(client, 'w', {}, { restarted: ignore, events: ignore, moment: ignore });
  t.after(() => feed.close());
  const cursorAfter = async (code: number): Promise<Message> => {
    const count = streams.length;
    streams[count - 1].listener.end(new RpcError(code, 'it ended'));
    while (streams.length === count) await setTimeout(5);
    return streams[count].sent[0].kind.value.resume;
  };

  const [{ listener }] = streams;
  listener.message({ kind: { case: 'subscribed', value: { worldId: 7n } } }, 0);
  listener.message({ kind: { case: 'frame', value: { tick: 1n, endSequence: 9n } } }, 0);
  assert.deepEqual(await cursorAfter(Code.unavailable), { worldId: 7n, sequence: 9n });
  assert.equal(await cursorAfter(Code.outOfRange), undefined);
});

/** A cast whose calls for assets wait until the test ends them. */
function waitingCast(): { cast: Cast; calls: Message[]; errors: unknown[] } {
  const calls: Message[] = [];
  const errors: unknown[] = [];
  const client: Message = {
    connected: true,
    call: () => new Promise((resolve, reject) => calls.push({ resolve, reject })),
    download: () => Promise.resolve([]),
  };
  return { cast: new Cast(client, ignore, (error) => errors.push(error)), calls, errors };
}

function figureOf(name: string): Figure {
  return { asset: { name, version: '0' } } as Figure;
}

test('an asset that was asked for by the world before is not used', async () => {
  const { cast, calls, errors } = waitingCast();
  cast.assign([figureOf('a'), figureOf('b')]);
  cast.clear();
  calls[0].resolve({ hitboxes: [] });
  calls[1].reject(new RpcError(Code.notFound, 'it is gone'));
  await setImmediate();
  assert.deepEqual([cast.all().length, errors, cast.loading], [0, [], false]);
});

test('the assets of a varied world are asked for a few at a time, and all in the end', async () => {
  const { cast, calls } = waitingCast();
  const figures = Array.from({ length: 200 }, (_, index) => figureOf(`${index}`));
  let asked = 0;
  for (cast.assign(figures); calls.length > 0; cast.assign(figures)) {
    assert.ok(calls.length < 64, `${calls.length} calls leave a socket too few`);
    asked += calls.length;
    for (const { reject } of calls.splice(0)) reject(new RpcError(Code.notFound, 'it is gone'));
    await setImmediate();
  }
  assert.equal(asked, figures.length);
});

// Files that are dropped on the page.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { flagGltf, POST_BVH, Server, useBrowser } from './viewer_fixture.js';

function isRed([red, green, blue]: number[]): boolean {
  return red > 100 && red > 1.5 * Math.max(green, blue);
}

describe('a dropped file', () => {
  const open = useBrowser();
  let server: Server;
  before(async () => (server = await Server.start()));
  after(() => server.stop());

  test('plays, at the size of a person if it is in centimetres', async (t) => {
    const world = 'dropped-leaning_post';
    const viewer = await open(t, server);
    await viewer.says('#empty', 'This daemon has no worlds');
    await viewer.drop(POST_BVH);
    const start = await viewer.showsPast(world, 0);
    const [, middle] = await viewer.joints(1);
    assert.ok(Math.abs(middle[1] - 0.8) < 0.01, `its middle is at ${middle}`);
    await viewer.seesMove(1, 2, 0.2);

    await viewer.showsPast(world, start + 30);
    await viewer.page.getByRole('button', { name: 'Pause' }).click();
    const paused = Math.floor(await viewer.showsPast(world, start + 30));
    await viewer.scrubTo(paused - 20);
    // Which tick can be had depends on the frames that were skipped, and on the history's reach.
    await viewer.page.waitForFunction(
      (tick) => (window.posed?.shown()?.tick ?? tick) < tick,
      paused,
    );
  });

  test('is drawn with its skinned mesh, and plays the clip that is chosen', async (t) => {
    const viewer = await open(t, server, 'world=none');
    await viewer.says('#empty', /./);
    await viewer.drop(...flagGltf());
    await viewer.showsPast('dropped-flag', 0);
    await viewer.says('.clip', 'idle');
    const flagIsAt = async (): Promise<boolean[]> =>
      (
        await viewer.colorsAt([
          [0.45, 1.25, 0],
          [-0.25, 1.45, 0],
        ])
      ).map(isRed);
    assert.deepEqual(await flagIsAt(), [true, false]);

    await viewer.page.getByLabel('Clip', { exact: true }).selectOption('lean');
    await viewer.says('.clip', /lean.*100%/);
    const { world } = await server.rpc.call('GetWorld', { name: 'dropped-flag' });
    // A picture may be a blend with a frame from a quarter of a second before.
    await viewer.showsPast('dropped-flag', Number(world.tick) + world.tickRate / 4);
    assert.deepEqual(await flagIsAt(), [false, true]);
  });

  test("that is damaged gets the daemon's reason", async (t) => {
    const viewer = await open(t, server, 'world=none');
    await viewer.says('#empty', /./);
    await viewer.drop({ name: 'cut.bvh', content: String(POST_BVH.content).slice(0, -6) });
    await viewer.says('#toasts .error', /cut\.bvh:\d+: .*truncated/);
  });

  test('cannot put markup on the page', async (t) => {
    const markup = (label: string): string => `<img id=${label} src=x onerror=alert(1)>`;
    const character = {
      nodes: { [markup('joint')]: null },
      skeleton: { file: POST_BVH.name, scale: 0.01 },
      clips: {
        [markup('clip')]: {
          clip: 'leaning post',
          markers: [{ at: 0.5, payload: markup('event') }],
        },
      },
      parameters: { '&lt;b&gt;': 'trigger' },
      machines: { [markup('machine')]: { states: { [markup('state')]: markup('clip') } } },
      base: { machine: markup('machine') },
      hitboxes: { [markup('hitbox')]: { joint: 'middle', radius: 0.5 } },
    };
    const viewer = await open(t, server, `world=${encodeURIComponent(markup('world'))}`);
    await viewer.says('#empty', markup('world'));
    await viewer.drop({ name: `${markup('file')}.bvh`, content: 'nonsense' });
    await viewer.says('#toasts .error', markup('file'));

    await viewer.drop(POST_BVH, { name: 'markup.yaml', content: JSON.stringify(character) });
    await viewer.says('.machine figcaption', markup('machine'));
    await viewer.says('.state.live', markup('state'));
    await viewer.says('.clip', markup('clip'));
    await viewer.says('.marker-lane', markup('event'));
    await viewer.says('.trigger', '&lt;b&gt;');
    await viewer.page.getByRole('button', { name: 'Pause' }).click();
    await viewer.clickOn((await viewer.joints(1))[1]);
    await viewer.says('#shot', markup('hitbox'));
    assert.equal(await viewer.page.locator('img[onerror], image').count(), 0);
  });
});

// Looking at a world, and driving its actors, from the page.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import type { Message } from './grpc.js';
import { assertSamePose, gap, Server, useBrowser } from './viewer_fixture.js';

const HEAD = 5;

function runner(actor: number, placement: Message = {}): Message[] {
  return [
    { actor, spawn: { asset: 'mannequin', placement } },
    { actor, setParameter: { name: 'velocity_z', number: 2.6 } },
  ];
}

function idler(actor: number, x = 0): Message {
  return { actor, spawn: { asset: 'mannequin', placement: { position: { x } } } };
}

function parameter(state: Message, name: string): Message {
  return state.parameters.find((candidate: Message) => candidate.name === name);
}

describe('the viewer', () => {
  const open = useBrowser();
  let server: Server;
  before(async () => {
    server = await Server.start(['--demo']);
    await server.rpc.call('DeleteWorld', { name: 'demo' });
  });
  after(() => server.stop());

  test("has the server's joints at a fixed tick, and draws a body on them", async (t) => {
    const placement = { position: { x: 1.2, z: -1 }, rotation: { y: 0.6, w: 0.8 }, scale: 0.7 };
    await server.stage('joints', [
      ...runner(1),
      ...runner(2, placement),
      { actor: 2, trigger: { name: 'wave' } },
    ]);
    const viewer = await open(t, server, 'world=joints');
    await viewer.shows('joints', 1);
    const first = await viewer.joints(1);

    await server.step('joints', 36);
    await viewer.shows('joints', 37);
    for (const actor of [1, 2])
      assertSamePose(await viewer.joints(actor), await server.joints('joints', actor));
    assert.ok(gap(first, await viewer.joints(1)) > 0.1);

    const hips = (await viewer.joints(1))[1];
    const [body] = await viewer.colorsAt([hips]);
    await viewer.page.getByLabel('Bodies').uncheck();
    await viewer.shows('joints', 37);
    const [floor] = await viewer.colorsAt([hips]);
    assert.ok(body[0] > floor[0] + 40, `${body} is no lighter than ${floor}`);
  });

  test('fires a trigger, and shows the state and the events that follow', async (t) => {
    await server.stage('trigger', [idler(1)]);
    const viewer = await open(t, server, 'world=trigger');
    await viewer.says('.state.live', 'move');

    await viewer.page.getByRole('button', { name: 'attack' }).click();
    await server.stateWhen('trigger', 1, (state) => parameter(state, 'attack').flag);
    await server.step('trigger', 45);

    await server.stateWhen('trigger', 1, (state) => state.base.machine.state === 'attack');
    await viewer.says('.state.live', 'attack');
    await viewer.says('.clip', 'attack');
    await viewer.says('.window-lane', 'hit');
  });

  test('sets parameters, and steers by them or by intent', async (t) => {
    await server.stage('steer', [idler(1)]);
    const viewer = await open(t, server, 'world=steer');
    const { page } = viewer;
    await viewer.says('#panel', 'W A S D move it');
    await page.getByLabel('aim_yaw', { exact: true }).fill('25');
    await page.getByLabel('aim_yaw', { exact: true }).blur();
    await server.stateWhen('steer', 1, (state) => parameter(state, 'aim_yaw').number === 25);

    await page.keyboard.down('w');
    await server.stateWhen(
      'steer',
      1,
      (state) => Math.abs(parameter(state, 'velocity_z').number - 1.4) < 1e-6,
    );
    await page.keyboard.press('Space');
    await page.keyboard.up('w');
    await server.stateWhen('steer', 1, (state) => parameter(state, 'velocity_z').number === 0);
    await viewer.says('#mode', 'paused');

    await page.getByRole('button', { name: 'Start matching' }).click();
    await viewer.says('#mode', 'live');
    await viewer.says('#panel', 'set its intent');
    await page.keyboard.down('s');
    // The camera starts in front of the actor, so towards the camera is towards +Z.
    await server.stateWhen('steer', 1, (state) => state.matching.intent?.velocity?.z > 1);
    await page.keyboard.up('s');
    await server.stateWhen('steer', 1, (state) => state.matching.intent.velocity.z === 0);
  });

  test('selects and hits what is clicked, at the moment shown', async (t) => {
    await server.stage('shot', [idler(1), idler(2, 1)]);
    const viewer = await open(t, server, 'world=shot');
    await viewer.shows('shot', 1);
    await viewer.says('#panel h2', 'Actor 1');
    await viewer.page.getByRole('button', { name: 'Pause' }).click();
    await server.step('shot', 10, [{ actor: 2, place: { placement: { position: { x: -20 } } } }]);

    const [x, y, z] = (await viewer.joints(2))[HEAD];
    await viewer.clickOn([x, y + 0.08, z]);
    await viewer.says('#shot', /Hit actor 2 in head, .* at tick 1\./);
    await viewer.says('#panel h2', 'Actor 2');

    // Or the camera would follow the actor, and leave the point behind.
    await viewer.page.keyboard.press('Escape');
    await viewer.page.getByRole('button', { name: 'Play' }).click();
    await viewer.shows('shot', 11);
    await viewer.clickOn([x, y + 0.08, z]);
    await viewer.says('#shot', 'Missed at tick 11.');
  });

  test("scrubs to a tick that it never saw, through the daemon's history", async (t) => {
    await server.stage('history', runner(1));
    await server.step('history', 19);
    const earlier = await server.joints('history', 1);
    await server.step('history', 25);
    const viewer = await open(t, server, 'world=history');
    await viewer.shows('history', 45);
    assert.ok(gap(await viewer.joints(1), earlier) > 0.1);

    await viewer.scrubTo(20);
    await viewer.shows('history', 20);
    assertSamePose(await viewer.joints(1), earlier);
  });

  test('scrubs through its own frames once the history has moved on', async (t) => {
    await server.stage('tape', runner(1), 0.1);
    await server.step('tape', 19);
    const earlier = await server.joints('tape', 1);
    const viewer = await open(t, server, 'world=tape');
    await viewer.shows('tape', 20);
    await server.step('tape', 100);
    await viewer.shows('tape', 120);

    await viewer.scrubTo(20);
    await viewer.shows('tape', 20);
    assertSamePose(await viewer.joints(1), earlier);
    await viewer.clickOn(earlier[HEAD]);
    await viewer.says('#shot', "has left the world's history");
  });

  test('says when a world is missing or empty, and shows it once it is not', async (t) => {
    const viewer = await open(t, server, 'world=late');
    await viewer.says('#empty', 'There is no world “late”');
    await server.stage('late', []);
    await viewer.says('#empty', 'Nobody is in “late”');
    await server.step('late', 1, [idler(1)]);
    await viewer.shows('late', 2);
    await viewer.page.locator('#empty').waitFor({ state: 'hidden' });

    await server.stage('other', [idler(7)]);
    await viewer.page.getByLabel('World', { exact: true }).selectOption('other');
    await viewer.says('#panel h2', 'Actor 7');
    await server.rpc.call('DeleteWorld', { name: 'other' });
    await viewer.says('#empty', 'There is no world “other”');
  });

  test('streams only the near part of a large world', async (t) => {
    const crowd = Array.from({ length: 1500 }, (_, index) => idler(index + 1, 1e4 + 100 * index));
    await server.stage('large', crowd);
    const viewer = await open(t, server, 'world=large');
    await viewer.says('#panel h2', 'Actor 1');
    await viewer.says('#stat-actors', /^[1-9]\d{0,2} of 1,500$/);
  });

  test('keeps the picture in its place however long the figures above it are', async (t) => {
    const viewer = await open(t, server, 'world=none');
    const tops = await viewer.page.evaluate(() =>
      ['1', '12,345.6 of 12,345.6'].map((text) => {
        for (const figure of document.querySelectorAll('#stats dd')) figure.textContent = text;
        return document.querySelector('canvas')!.getBoundingClientRect().top;
      }),
    );
    assert.equal(tops[0], tops[1]);
  });
});

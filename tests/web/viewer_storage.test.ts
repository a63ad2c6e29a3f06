// Daemons that come back, and recordings.

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, describe, test, type TestContext } from 'node:test';

import { assertSamePose, gap, Server, useBrowser } from './viewer_fixture.js';

const RUNNER = [
  { actor: 1, spawn: { asset: 'mannequin' } },
  { actor: 1, setParameter: { name: 'velocity_z', number: 3.8 } },
];

describe('the viewer', () => {
  const open = useBrowser();
  const scratch = mkdtempSync(join(tmpdir(), 'posed-viewer-'));
  after(() => rmSync(scratch, { recursive: true }));

  /** With `like`, it serves the viewer where that one did. */
  async function start(t: TestContext, folder?: string, like?: Server): Promise<Server> {
    const storage = folder ? ['--data-dir', join(scratch, folder)] : [];
    const http = like && new URL(like.daemon.viewer!).host;
    const server = await Server.start(['--demo', ...storage], http);
    t.after(() => server.stop());
    return server;
  }

  test('says that the daemon is gone, and resumes a stored world when it is back', async (t) => {
    const first = await start(t, 'restart');
    await first.stage('kept', RUNNER);
    const viewer = await open(t, first, 'world=kept');
    await viewer.shows('kept', 1);

    await first.stop('SIGKILL');
    await viewer.says('#banner', 'Reconnecting');
    // These ticks run where the page cannot see them, so their events come only by resuming.
    const unseen = await start(t, 'restart');
    await unseen.step('kept', 30, [{ actor: 1, trigger: { name: 'jump' } }]);
    await unseen.stop();
    const second = await start(t, 'restart', first);

    await viewer.shows('kept', 31);
    await viewer.page.locator('#banner').waitFor({ state: 'hidden' });
    assertSamePose(await viewer.joints(1), await second.joints('kept', 1));
    await viewer.says('.state-lane', 'jump');
    await viewer.page.getByRole('button', { name: 'wave' }).click();
    await second.stateWhen('kept', 1, ({ parameters }) => parameters.at(-1).flag);
  });

  test('starts afresh with a new world of the same name, at an earlier tick', async (t) => {
    const first = await start(t);
    await first.stage('lost', RUNNER);
    await first.step('lost', 99);
    const viewer = await open(t, first, 'world=lost');
    await viewer.shows('lost', 100);
    await viewer.page.getByRole('button', { name: 'Pause' }).click();

    await first.stop();
    const second = await start(t, undefined, first);
    await second.stage('lost', RUNNER);
    await viewer.shows('lost', 1);
    assertSamePose(await viewer.joints(1), await second.joints('lost', 1));
  });

  test('replays a recording, dropped or stored, and scrubs through it', async (t) => {
    const server = await start(t, 'recording');
    await server.stage('match', RUNNER);
    await server.step('match', 24);
    const earlier = await server.joints('match', 1);
    await server.step('match', 15);
    const last = await server.joints('match', 1);
    assert.ok(gap(earlier, last) > 0.1);
    const parts: Buffer[] = [];
    for await (const { data } of server.rpc.stream('SaveRecording').end({ world: 'match' }))
      parts.push(data);

    const viewer = await open(t, server, 'world=match');
    // The panel moves the button as it opens, which loses a click that is under way.
    await viewer.says('#panel h2', 'Actor 1');
    await viewer.page.getByRole('button', { name: 'Replay its recording' }).waitFor();
    const slider = await viewer.page.getByLabel('Tick', { exact: true }).boundingBox();
    assert.ok(slider!.width >= 50, `the slider is ${slider!.width} pixels long`);
    await viewer.page.getByRole('button', { name: 'Replay its recording' }).click();
    await viewer.shows('replay-match', 40);
    await viewer.drop({ name: 'final.rec', content: Buffer.concat(parts) });
    await viewer.shows('replay-final', 40);
    assertSamePose(await viewer.joints(1), last);

    await viewer.scrubTo(25);
    await viewer.shows('replay-final', 25);
    assertSamePose(await viewer.joints(1), earlier);
    await viewer.page.getByRole('button', { name: 'Play', exact: true }).click();
    await viewer.shows('replay-final', 40);
  });
});

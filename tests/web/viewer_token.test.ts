// The viewer of a daemon that wants tokens. They are minted here as a JavaScript backend would.

import assert from 'node:assert/strict';
import { createHmac, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test, type TestContext } from 'node:test';

import type { Browser } from 'playwright-core';

import { type Daemon, startDaemon } from './daemon.js';
import { launchBrowser, ViewerPage } from './viewer_page.js';

const key = randomBytes(32).toString('hex');
const folder = mkdtempSync(join(tmpdir(), 'posed-token-'));
let browser: Browser;
let daemon: Daemon;

before(async () => {
  const file = join(folder, 'key');
  writeFileSync(file, `${key}\n`);
  daemon = await startDaemon(['--demo', '--http', '127.0.0.1:0', '--token-key-file', file]);
  browser = await launchBrowser();
});

after(async () => {
  await browser.close();
  await daemon.stop();
  rmSync(folder, { recursive: true });
});

function mint(seconds: number, see?: string[]): string {
  const posed = { version: 1, role: 'watch', worlds: ['demo'], see };
  const text = [{ alg: 'HS256' }, { sub: 'ann', exp: Date.now() / 1000 + seconds, posed }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${text}.${createHmac('sha256', key).update(text).digest('base64url')}`;
}

async function open(t: TestContext, hash = ''): Promise<ViewerPage> {
  const viewer = await ViewerPage.open(browser, `${daemon.viewer}${hash}`);
  t.after(async () => {
    await viewer.page.close();
    assert.deepEqual(
      viewer.faults.filter((fault) => !fault.includes('401')),
      [],
    );
  });
  return viewer;
}

test('a typed token opens the viewer, once it is a good one', async (t) => {
  const viewer = await open(t);
  const { page } = viewer;
  const type = async (token: string): Promise<void> => {
    await page.fill('#token', token);
    await page.click('button');
  };
  await type(mint(-1));
  await viewer.says('#reason', 'the token expired at');
  await type(`${mint(3600)} `);
  await viewer.showsPast('demo', 0);
  assert.equal(await page.evaluate(() => document.cookie), '');
  assert.equal(await page.locator('#toasts .error').count(), 0);
});

test('a token in the address leaves it, and shows only the actors that it may see', async (t) => {
  const viewer = await open(t, `#world=demo&token=${mint(3600, ['1', '2'])}`);
  await viewer.showsPast('demo', 0);
  assert.equal(await viewer.page.evaluate(() => window.posed?.shown()?.actors), 2);
  assert.doesNotMatch(viewer.page.url(), /token/);
});

test('the viewer says that its token has expired, and takes another', async (t) => {
  const viewer = await open(t, `#token=${mint(3600)}`);
  const { page } = viewer;
  await viewer.showsPast('demo', 0);
  // A browser that draws without a GPU could take longer to start than this token lasts.
  const brief = { name: 'posed_token', value: mint(5), url: daemon.viewer! };
  await page.context().addCookies([brief]);
  await page.reload();
  await viewer.says('#banner, #reason', 'the token expired at');
  t.diagnostic((await page.locator('#banner, #reason').textContent()) ?? '');

  await page.evaluate((token) => (location.hash = `token=${token}`), mint(3600, ['1']));
  await page.waitForFunction(() => window.posed?.shown()?.actors === 1, null, { polling: 50 });
  assert.doesNotMatch(daemon.log(), /eyJ/);
});

// Opens the viewer in headless Chromium. With no GPU it draws a few pictures a second, so tests
// wait for ticks and never for time.

import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

import { type Browser, chromium, type Page } from 'playwright-core';

import type { Point } from '../../client/viewer/src/probe.js';

const PATIENCE_MILLISECONDS = 90_000;
const POLLING = { polling: 50 };

function findChromium(): string {
  if (process.env.CHROMIUM) return process.env.CHROMIUM;
  for (const folder of (process.env.PATH ?? '').split(delimiter)) {
    try {
      accessSync(join(folder, 'chromium'), constants.X_OK);
      return join(folder, 'chromium');
    } catch {
      continue;
    }
  }
  throw new Error('there is no chromium on the PATH: install it, or name one in CHROMIUM');
}

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      '--use-angle=swiftshader',
      '--enable-unsafe-swiftshader',
      '--disable-gpu-watchdog',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}

export interface DroppedFile {
  name: string;
  content: string | Uint8Array;
}

export class ViewerPage {
  /** Exceptions, errors in the console, and requests for anything but the daemon's own files. */
  readonly faults: string[] = [];

  private constructor(readonly page: Page) {}

  static async open(
    browser: Browser,
    url: string,
    viewport = { width: 800, height: 480 },
  ): Promise<ViewerPage> {
    const viewer = new ViewerPage(await browser.newPage({ viewport }));
    const { page, faults } = viewer;
    page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
    page.on('console', (message) => {
      // The browser reports each try at a daemon that is down.
      const retry = /^WebSocket connection|net::ERR_(CONNECTION_|EMPTY_RESPONSE)/.test(
        message.text(),
      );
      if (message.type() === 'error' && !retry) faults.push(message.text());
    });
    page.on('request', (request) => {
      if (new URL(request.url()).host !== new URL(url).host)
        faults.push(`fetched ${request.url()}`);
    });
    await page.goto(url);
    return viewer;
  }

  /** Waits until the picture is of this world and tick. */
  async shows(world: string, tick: number): Promise<void> {
    await this.page.waitForFunction(
      (wanted) => {
        const shown = window.posed?.shown();
        return shown?.world === wanted.world && shown.tick === wanted.tick;
      },
      { world, tick },
      POLLING,
    );
  }

  /** Waits until the picture has an actor of this world and is past a tick, and gives its own. */
  async showsPast(world: string, tick: number): Promise<number> {
    const found = await this.page.waitForFunction(
      (wanted) => {
        const shown = window.posed?.shown();
        return (
          shown?.world === wanted.world &&
          shown.actors > 0 &&
          shown.tick > wanted.tick &&
          shown.tick
        );
      },
      { world, tick },
      POLLING,
    );
    return Number(await found.jsonValue());
  }

  /** Waits until the picture has a joint more than so many metres from where it is now. */
  async seesMove(actor: number, joint: number, metres: number): Promise<void> {
    const from = (await this.joints(actor))[joint];
    await this.page.waitForFunction(
      ({ actor, joint, metres, from }) => {
        const now = window.posed?.joints(actor)?.[joint];
        return now && Math.hypot(...now.map((x, axis) => x - from[axis])) > metres;
      },
      { actor, joint, metres, from },
      POLLING,
    );
  }

  /** Waits until some element that a selector finds has this text in it. */
  async says(selector: string, text: string | RegExp): Promise<void> {
    await this.page.locator(selector, { hasText: text }).first().waitFor({ state: 'attached' });
  }

  async joints(actor: number): Promise<Point[]> {
    const joints = await this.page.evaluate((id) => window.posed?.joints(id), actor);
    if (!joints) throw new Error(`actor ${actor} is not in the picture`);
    return joints;
  }

  async clickOn(point: Point): Promise<void> {
    const [{ x, y }] = await this.project([point]);
    await this.page.mouse.click(x, y);
  }

  /** The red, green and blue on the screen at each of some points of the world. */
  async colorsAt(points: Point[]): Promise<number[][]> {
    const places = await this.project(points);
    const png = [...(await this.page.screenshot())];
    return this.page.evaluate(
      async ({ png, places }) => {
        const image = await createImageBitmap(new Blob([Uint8Array.from(png)]));
        const context = new OffscreenCanvas(image.width, image.height).getContext('2d')!;
        context.drawImage(image, 0, 0);
        return places.map(({ x, y }) => [...context.getImageData(x, y, 1, 1).data.slice(0, 3)]);
      },
      { png, places },
    );
  }

  async scrubTo(tick: number): Promise<void> {
    await this.page.waitForFunction(
      (wanted) => {
        const slider = document.querySelector<HTMLInputElement>('#scrub')!;
        if (wanted < Number(slider.min) || wanted > Number(slider.max)) return false;
        slider.valueAsNumber = wanted;
        return slider.dispatchEvent(new Event('input'));
      },
      tick,
      POLLING,
    );
  }

  async drop(...files: DroppedFile[]): Promise<void> {
    await this.page.evaluate(
      (encoded) => {
        const dataTransfer = new DataTransfer();
        for (const { name, base64 } of encoded) {
          const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
          dataTransfer.items.add(new File([bytes], name));
        }
        const event = new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true });
        document.querySelector('canvas')!.dispatchEvent(event);
      },
      files.map(({ name, content }) => ({ name, base64: Buffer.from(content).toString('base64') })),
    );
  }

  /** Waits for the camera to come to rest, since it glides after whoever is selected. */
  private project(points: Point[]): Promise<{ x: number; y: number }[]> {
    return this.page.evaluate(
      async ({ points, patience }) => {
        const deadline = performance.now() + patience;
        let last = '';
        while (performance.now() < deadline) {
          await new Promise(requestAnimationFrame);
          await new Promise(requestAnimationFrame);
          const places = points.map((point) => window.posed!.project(point));
          if (window.posed!.shown() && JSON.stringify(places) === last) return places;
          last = JSON.stringify(places);
        }
        throw new Error('the camera never came to rest');
      },
      { points, patience: PATIENCE_MILLISECONDS },
    );
  }
}

// One daemon and one browser for a file of tests, and the small characters that they use.

import assert from 'node:assert/strict';
import { after, before, type TestContext } from 'node:test';

import type { Browser } from 'playwright-core';

import type { Point } from '../../client/viewer/src/probe.js';
import { type Daemon, startDaemon } from './daemon.js';
import { type Message, Rpc } from './grpc.js';
import { type DroppedFile, launchBrowser, ViewerPage } from './viewer_page.js';

/** The stream's error of 1 mm, and a little for floats. */
const TOLERANCE = 0.0011;

/** A daemon that serves the viewer, seen from its gRPC side. */
export class Server {
  readonly rpc: Rpc;

  private constructor(readonly daemon: Daemon) {
    this.rpc = new Rpc(daemon.address);
  }

  static async start(flags: string[] = [], http = '127.0.0.1:0'): Promise<Server> {
    return new Server(await startDaemon([...flags, '--http', http]));
  }

  async stop(signal?: NodeJS.Signals): Promise<void> {
    this.rpc.close();
    await this.daemon.stop(signal);
  }

  /** Makes a stepped world, and runs its first tick with these commands. */
  async stage(world: string, commands: Message[], historySeconds = 10): Promise<void> {
    await this.rpc.call('CreateWorld', { name: world, stepped: true, historySeconds });
    await this.step(world, 1, commands);
  }

  async step(world: string, ticks: number, commands: Message[] = []): Promise<void> {
    const { batch } = await this.rpc.call('Step', { world, ticks, batch: { commands } });
    for (const { outcome, message } of batch?.results ?? [])
      assert.equal(outcome, 'OUTCOME_DONE', message);
  }

  async joints(world: string, actor: number): Promise<Point[]> {
    const { pose } = await this.rpc.call('GetPose', { world, actor, spaces: ['SPACE_WORLD'] });
    return originsOf(pose.world);
  }

  /** Waits until an actor's state passes a test, and gives it. */
  async stateWhen(
    world: string,
    actor: number,
    test: (state: Message) => unknown,
  ): Promise<Message> {
    const deadline = Date.now() + 90_000;
    for (;;) {
      const { state } = await this.rpc.call('GetActor', { world, actor });
      if (test(state)) return state;
      assert.ok(Date.now() < deadline, `actor ${actor} never came to ${test}`);
      await new Promise((resolve) => setTimeout(resolve, 25));
    }
  }
}

/** Gives a way to open pages, each of which must have had no fault by the end of its test. */
export function useBrowser(): (
  t: TestContext,
  server: Server,
  hash?: string,
) => Promise<ViewerPage> {
  let browser: Browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());
  return async (t, server, hash = '') => {
    const viewer = await ViewerPage.open(browser, `${server.daemon.viewer}#${hash}`);
    t.after(async () => {
      await viewer.page.close();
      assert.deepEqual(viewer.faults, []);
    });
    return viewer;
  };
}

function originsOf(matrices: number[]): Point[] {
  return Array.from(
    { length: matrices.length / 12 },
    (_, joint) => matrices.slice(12 * joint + 9, 12 * joint + 12) as Point,
  );
}

/** The furthest that any joint of one pose is from the same joint of another. */
export function gap(a: Point[], b: Point[]): number {
  assert.equal(a.length, b.length);
  assert.ok(a.length > 0);
  return Math.max(
    ...a.map((point, joint) => Math.hypot(...point.map((x, axis) => x - b[joint][axis]))),
  );
}

export function assertSamePose(actual: Point[], expected: Point[]): void {
  const metres = gap(actual, expected);
  assert.ok(metres <= TOLERANCE, `a joint is ${metres} m from where it should be`);
}

/** A post, 1.6 m tall and in centimetres, that bends over in a second. */
export const POST_BVH: DroppedFile = {
  name: 'leaning post.bvh',
  content: `HIERARCHY
ROOT foot {
  OFFSET 0 0 0
  CHANNELS 3 Zrotation Xrotation Yrotation
  JOINT middle {
    OFFSET 0 80 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    JOINT top {
      OFFSET 0 80 0
      CHANNELS 3 Zrotation Xrotation Yrotation
      End Site { OFFSET 0 10 0 }
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.5
0 0 0 0 0 0 0 0 0
0 0 0 30 0 0 0 0 0
0 0 0 60 0 0 0 0 0
`,
};

/**
 * A red flag, half a metre square, that is skinned to the top of a 1 m pole. The clip "lean" holds
 * it a quarter turn to the left, and "idle" upright. The mesh lies to the +X of its joint.
 */
export function flagGltf(): DroppedFile[] {
  const s = Math.SQRT1_2;
  const pole = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1];
  const corners = [
    [0.2, 1],
    [0.7, 1],
    [0.7, 1.5],
    [0.2, 1],
    [0.7, 1.5],
    [0.2, 1.5],
  ];
  const arrays: [type: string, count: number, data: Float32Array | Uint16Array][] = [
    ['VEC3', 6, Float32Array.from(corners.flatMap(([x, y]) => [x, y, 0]))],
    ['VEC4', 6, new Uint16Array(24)],
    ['VEC4', 6, Float32Array.from(corners.flatMap(() => [1, 0, 0, 0]))],
    ['MAT4', 1, Float32Array.from(pole)],
    ['SCALAR', 2, Float32Array.of(0, 1)],
    ['VEC4', 2, Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1)],
    ['VEC4', 2, Float32Array.of(0, 0, s, s, 0, 0, s, s)],
  ];
  const views = arrays.map(([, , data]) => Buffer.from(data.buffer));
  const buffer = Buffer.concat(views);
  const clip = (name: string, output: number): object => ({
    name,
    samplers: [{ input: 4, output }],
    channels: [{ sampler: 0, target: { node: 1, path: 'rotation' } }],
  });
  const gltf = {
    asset: { version: '2.0' },
    nodes: [
      { name: 'base', children: [1] },
      { name: 'top', translation: [0, 1, 0] },
      { mesh: 0, skin: 0 },
    ],
    skins: [{ joints: [1], inverseBindMatrices: 3 }],
    meshes: [
      { primitives: [{ attributes: { POSITION: 0, JOINTS_0: 1, WEIGHTS_0: 2 }, material: 0 }] },
    ],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1] } }],
    animations: [clip('idle', 5), clip('lean', 6)],
    buffers: [{ uri: 'flag.bin', byteLength: buffer.length }],
    bufferViews: views.map(({ length }, index) => ({
      buffer: 0,
      byteOffset: Buffer.concat(views.slice(0, index)).length,
      byteLength: length,
    })),
    accessors: arrays.map(([type, count, data], bufferView) => ({
      bufferView,
      type,
      count,
      componentType: data instanceof Float32Array ? 5126 : 5123,
    })),
  };
  return [
    { name: 'flag.bin', content: buffer },
    { name: 'flag.gltf', content: JSON.stringify(gltf) },
  ];
}

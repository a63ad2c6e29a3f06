// A stepped world with one subscriber, whose decoded actors are compared with the daemon's floats.

import assert from 'node:assert/strict';

import { type Actor, Decoder, type Frame, modelMatrices, worldPosition } from '@posed/decoder';

import type { Message, Rpc } from './grpc.js';

type Vector = [number, number, number];

/** The error bound holds this far along each of a joint's axes, in metres. */
const AXIS_REACH = 0.03;

let worlds = 0;

export class Stage {
  readonly decoder = new Decoder();
  /** Every StreamFrame so far. */
  readonly messages: Message[] = [];
  /** The largest distance that `compare` has met, as a share of the bound. */
  worst = 0;

  private readonly stream;
  private readonly replies: AsyncIterator<Message>;

  private constructor(
    private readonly rpc: Rpc, private readonly world: string, private readonly error: number,
  ) {
    this.stream = rpc.stream('Subscribe');
    this.replies = this.stream[Symbol.asyncIterator]();
  }

  /** `open` is the rest of an OpenSubscription. The world is empty, at tick 0. */
  static async open(rpc: Rpc, open: Message = {}): Promise<Stage> {
    const world = `stage-${++worlds}`;
    await rpc.call('CreateWorld', { name: world, stepped: true, tickRate: 30 });
    const stage = new Stage(rpc, world, (open.errorMm ?? 1) / 1000);
    stage.stream.write({ open: { world, interest: { all: true }, ...open } });
    await stage.receive(0n);
    return stage;
  }

  /** Applies commands, runs a tick, and returns its frame. */
  async step(commands: Message[] = []): Promise<Frame> {
    const reply = await this.rpc.call('Step', { world: this.world, batch: { commands } });
    for (const { outcome, message } of reply.batch?.results ?? []) {
      assert.equal(outcome, 'OUTCOME_DONE', message);
    }
    return this.receive(BigInt(reply.tick));
  }

  /** Runs ticks, and compares every actor that has a record in each. */
  async play(ticks: number, commands: Message[] = []): Promise<void> {
    for (let i = 0; i < ticks; ++i) {
      const { entered, updated } = await this.step(i === 0 ? commands : []);
      for (const actor of [...entered, ...updated]) await this.compare(actor);
    }
    assert.ok(this.decoder.actors.size > 0, 'nobody is in view');
  }

  /** Resolves once the daemon has taken the interest. */
  async setInterest(interest: Message): Promise<void> {
    this.stream.write({ interest });
    this.stream.write({ ping: 1 });
    assert.equal((await this.replies.next()).value.kind, 'pong');
  }

  actor(id: number | bigint): Actor {
    const actor = this.decoder.actors.get(BigInt(id));
    assert.ok(actor, `actor ${id} is not in view`);
    return actor;
  }

  pose(actor: Actor, spaces: string[]): Promise<Message> {
    return this.rpc.call('GetPose', { world: this.world, actor: String(actor.id), spaces });
  }

  /** Holds an actor to "The error bound" in docs/wire.md, as of the world's present tick. */
  async compare(actor: Actor): Promise<void> {
    const { actor: truth, pose } = await this.pose(actor, ['SPACE_LOCAL']);
    const { position, rotation, scale } = truth.placement;
    assert.deepEqual(
      [String(actor.generation), actor.schema.asset, actor.schema.version, actor.tags],
      [truth.generation, truth.asset, truth.assetVersion, truth.tags]);
    assert.deepEqual([actor.scale, actor.teleports], [scale, truth.teleports]);

    const turn = [rotation.x, rotation.y, rotation.z, rotation.w];
    const expected = boundedPoints(actor, pose.local, {
      position: Float64Array.of(position.x, position.y, position.z),
      rotation: Float64Array.from(turn, (x) => x / Math.hypot(...turn)),
      scale,
    });
    boundedPoints(actor, actor.local, actor).forEach((point, i) => {
      const share = distance(point, expected[i]) / this.error;
      assert.ok(share <= 1, `actor ${actor.id}, tick ${actor.tick}: point ${i} is off by ${share}`);
      this.worst = Math.max(this.worst, share);
    });

    assert.equal(actor.curves.length, pose.curves.length);
    actor.curves.forEach((value, i) => {
      const off = Math.abs(value - pose.curves[i]);
      assert.ok(off <= Math.min(this.error / 2, 1 / 128), `curve ${i} is off by ${off}`);
    });
  }

  async close(): Promise<void> {
    this.stream.end();
    while (!(await this.replies.next()).done);
    await this.rpc.call('DeleteWorld', { name: this.world });
  }

  private async receive(tick: bigint): Promise<Frame> {
    for (let frame: Frame | undefined; ;) {
      const message = (await this.replies.next()).value.frame;
      if (!message) continue;
      this.messages.push(message);
      frame = this.decoder.push(message) ?? frame;
      if (message.more) continue;
      this.stream.write({ acknowledge: message.tick });
      assert.ok(frame, `tick ${message.tick} gave no frame`);
      assert.equal(frame.tick, tick);
      return frame;
    }
  }
}

export function distance(a: ArrayLike<number>, b: ArrayLike<number>): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/** In world space: each joint that is sent, and the points either way along its axes. */
function boundedPoints(
  { schema }: Actor, local: ArrayLike<number>,
  placement: Pick<Actor, 'position' | 'rotation' | 'scale'>,
): Vector[] {
  const model = modelMatrices(schema, local);
  return schema.joints.flatMap(({ sent }, joint) => {
    if (!sent) return [];
    const matrix = model.subarray(joint * 12, joint * 12 + 12);
    const points = [worldPosition(placement, matrix, 0)];
    for (let at = 0; at < 9; at += 3) {
      const axis = matrix.subarray(at, at + 3);
      const reach = AXIS_REACH / placement.scale / (Math.hypot(...axis) || 1);
      for (const side of [reach, -reach]) {
        const moved = matrix.map((x, i) => (i < 9 ? x : x + side * axis[i - 9]));
        points.push(worldPosition(placement, moved, 0));
      }
    }
    return points;
  });
}

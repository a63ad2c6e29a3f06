// The decoder against frames from a real daemon.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { after, before, describe, it, type TestContext } from 'node:test';

import { DecodeError, Decoder, modelMatrices, worldPosition } from '@posed/decoder';

import { bin, corpus, type Daemon, needsCorpus, startDaemon } from './daemon.js';
import { distance, Stage } from './decoder_stage.js';
import { type Message, Rpc } from './grpc.js';

const TILT = { x: 0.1, y: 0.7, z: -0.2, w: 0.6 };

/** A field of each type: its name, its first value, another, and that other as decoded. */
const FIELDS: [string, unknown, unknown, unknown][] = [
  ['bool', false, true, true],
  ['i32', 7, -(2 ** 31), -(2 ** 31)],
  ['u32', 1, 2 ** 32 - 1, 2 ** 32 - 1],
  ['u64', '3', '18446744073709551615', 2n ** 64n - 1n],
  ['enum', '0', '-9223372036854775807', 1n - 2n ** 63n],
  ['float', 1, 0.1, Math.fround(0.1)],
  ['vec2', { values: [0, 0] }, { values: [1, -2] }, [1, -2]],
  ['vec3', { values: [0, 0, 0] }, { values: [1, 2, 0.5] }, [1, 2, 0.5]],
  ['vec4', { values: [0, 0, 0, 0] }, { values: [4, 3, 2, 1] }, [4, 3, 2, 1]],
  ['quat', { values: [0, 0, 0, 1] }, { values: [0, 1, 0, 0] }, [0, 1, 0, 0]],
  ['color', 0, 0xffcc88ff, 0xffcc88ff],
  ['string', 'a', '\ufeffé😀', '\ufeffé😀'],
];

/** Its first joint's parent comes later, and its clip drives every channel. */
const LAMP = {
  joints: [
    { name: 'shade', parent: 2, rest: { translation: { y: 0.4 }, rotation: TILT } },
    { name: 'foot', rest: { scale: { x: 1, y: 2, z: 0.5 } } },
    { name: 'arm', parent: 1, rest: { translation: { x: 0.1, y: 0.3 } } },
  ],
  curves: [{ name: 'open', joint: 0, rest: 0.25 }, { name: 'glow', joint: 0 }],
  fields: FIELDS.map(([name, initial], i) => ({
    ...(i % 2 === 1 && { joint: 2 }),
    component: 'light', componentId: 0xfffffff0, name, initial: { [`${name}Value`]: initial },
  })),
};
const SWING = [
  { joint: 'arm', channel: 'CHANNEL_ROTATION', values: [0, 0, 0, 1, 0.6, 0, 0.8, 0] },
  { joint: 'arm', channel: 'CHANNEL_SCALE', values: [1, 1, 1, 3, -0.5, 0.2] },
  { joint: 'shade', channel: 'CHANNEL_TRANSLATION', values: [0, 0.4, 0, -1, 0, 2] },
  { joint: 'shade', channel: 'CHANNEL_CURVES', values: [0, 0, 1, 9e8] },
].map((track) => ({ ...track, times: [0, 1] }));

function runner(actor: number | string, spawn: Message = {}): Message[] {
  return [
    { actor, spawn: { asset: 'mannequin', rootMotion: 'ROOT_MOTION_MODE_APPLIED', ...spawn } },
    { actor, setParameter: { name: 'velocity_z', number: 3 } },
  ];
}

function player(actor: number, asset: string, clip: string, placement: Message = {}): Message[] {
  return [{ actor, spawn: { asset, placement } }, { actor, play: { clip } }];
}

/** xorshift32, as whole numbers below a limit. */
function seeded(seed: number): (limit: number) => number {
  return (limit) => {
    seed ^= seed << 13;
    seed ^= seed >>> 17;
    seed ^= seed << 5;
    return (seed >>> 0) % limit;
  };
}

describe("the daemon's frames", { timeout: 600_000 }, () => {
  let daemon: Daemon;
  let rpc: Rpc;

  before(async () => {
    daemon = await startDaemon(['--demo', '--threads', '1']);
    rpc = new Rpc(daemon.address);
    await rpc.call('DeleteWorld', { name: 'demo' });
    await rpc.call('CreateAsset', { name: 'lamp', skeleton: LAMP });
    await rpc.call('PutClip', { asset: 'lamp', clip: 'swing', tracks: SWING });
  });

  after(async () => {
    rpc?.close();
    await daemon?.stop();
  });

  async function open(t: TestContext, options: Message = {}): Promise<Stage> {
    const stage = await Stage.open(rpc, options);
    t.after(() => stage.close());
    return stage;
  }

  for (const errorMm of [0.01, 1, 50]) {
    it(`keep a runner who jumps within ${errorMm} mm`, async (t) => {
      const stage = await open(t, { errorMm });
      await stage.play(15, runner(1, { placement: { rotation: TILT } }));
      await stage.play(30, [{ actor: 1, trigger: { name: 'jump' } }]);
      assert.equal(stage.actor(1).time, 45 / 30);
      assert.ok(stage.worst > 0.05, 'nothing was rounded, so the bound was not put to the test');
    });
  }

  it('describe the skeleton as GetAsset does', async (t) => {
    const stage = await open(t);
    await stage.step(runner(1));
    const { schema } = stage.actor(1);
    const { skeleton } = await rpc.call('GetAsset', { name: 'mannequin' });
    assert.equal(schema.error, 0.001);
    assert.deepEqual(schema.joints, skeleton.joints.map(
      ({ name, parent }: Message) => ({ name, parent: parent ?? -1, sent: true })));
    assert.deepEqual([...schema.inverseBind],
      skeleton.joints.flatMap((joint: Message) => joint.inverseBind));
  });

  it("compose into the daemon's model and world matrices", async (t) => {
    const stage = await open(t, { errorMm: 0.01 });
    const placement = { position: { x: 3, y: -1, z: 8 }, rotation: TILT, scale: 1.5 };
    await stage.play(10, player(1, 'lamp', 'swing', placement));
    const lamp = stage.actor(1);
    const { pose } = await stage.pose(lamp, ['SPACE_LOCAL', 'SPACE_MODEL', 'SPACE_WORLD']);
    const model = modelMatrices(lamp.schema, pose.local, new Float32Array(36));
    model.forEach((x, i) => assert.ok(Math.abs(x - pose.model[i]) < 1e-5, `number ${i}`));
    for (let joint = 0; joint < 3; ++joint) {
      const origin = pose.world.slice(joint * 12 + 9);
      assert.ok(distance(worldPosition(lamp, model, joint), origin) < 2e-5, `joint ${joint}`);
    }
  });

  it('carry scaled joints and curves, however large', async (t) => {
    const stage = await open(t);
    await stage.play(40, player(1, 'lamp', 'swing'));
    assert.deepEqual(stage.actor(1).schema.curves,
      [{ name: 'open', joint: 0, rest: 0.25 }, { name: 'glow', joint: 0, rest: 0 }]);
  });

  it('carry a field of every type exactly', async (t) => {
    const stage = await open(t);
    await stage.step(player(1, 'lamp', 'swing'));
    const { schema, fields } = stage.actor(1);
    assert.deepEqual(schema.fields.map((f) => [f.name, f.type, f.joint, f.componentId]),
      FIELDS.map(([name], i) => [name, name, i % 2 === 1 ? 2 : -1, 0xfffffff0]));
    assert.deepEqual(fields.slice(0, 6), [false, 7, 1, 3n, 0n, 1]);

    for (const parity of [0, 1]) {
      await stage.step(FIELDS.filter((_, i) => i % 2 === parity).map(([field, , value]) => ({
        actor: 1,
        setField: {
          node: parity ? 'arm' : '', component: 'light', field, value: { [`${field}Value`]: value },
        },
      })));
    }
    assert.deepEqual(stage.actor(1).fields, FIELDS.map((field) => field[3]));
  });

  it('follow an actor that grows and shrinks', async (t) => {
    const stage = await open(t);
    await stage.play(3, runner(1));
    for (const scale of [1.1, 1.4, 40, 0.01]) {
      await stage.play(3, [{ actor: 1, place: { placement: { scale } } }]);
    }
  });

  it('go through finer levels to floats and back as a joint flies off', async (t) => {
    const stage = await open(t, { errorMm: 0.1 });
    await stage.play(2, runner(1));
    const offset = (y: number): Message[] =>
      [{ actor: 1, setJointOffset: { joint: 'spine', offset: { y } } }];
    for (const y of [1, 4, 15, 2, 5000]) await stage.play(4, offset(y));
    const { pose } = await stage.pose(stage.actor(1), ['SPACE_LOCAL']);
    const translations = (local: number[]): number[] => local.filter((_, i) => i % 10 < 3);
    assert.deepEqual(translations([...stage.actor(1).local]), translations(pose.local));
    await stage.play(40, offset(0));
  });

  it('leave joints that were not asked for at rest', async (t) => {
    const stage = await open(t, { interest: { all: true, joints: ['shin_l'] } });
    await stage.play(10, runner(1));
    const { schema, local } = stage.actor(1);
    assert.deepEqual(schema.joints.filter((joint) => joint.sent).map((joint) => joint.name),
      ['root', 'hips', 'thigh_l', 'shin_l']);
    schema.joints.forEach(({ sent }, i) => {
      const range = [i * 10, i * 10 + 10];
      if (!sent) assert.deepEqual(local.slice(...range), schema.rest.slice(...range));
    });

    for (const joints of [['head'], [], ['shin_l']]) {
      await stage.setInterest({ all: true, joints });
      await stage.play(2);
      const head = stage.actor(1).schema.joints.find((joint) => joint.name === 'head');
      assert.equal(head?.sent, joints[0] !== 'shin_l');
    }
  });

  it('keep the bound far from the origin, and across teleports', async (t) => {
    const stage = await open(t);
    await stage.play(5, runner(1, { placement: { position: { x: 9e8, y: 0.3, z: -7e8 } } }));
    for (const x of [-9e8, 0, 5000]) {
      await stage.play(3, [{ actor: 1, place: { placement: { position: { x } } } }]);
    }
    assert.equal(stage.actor(1).teleports, 3);
  });

  it('tell who left, why, and who came back', async (t) => {
    const stage = await open(t, { interest: { tags: ['red'] } });
    const changes = async (commands: Message[]): Promise<string[]> => {
      const { entered, left } = await stage.step(commands);
      for (const actor of stage.decoder.actors.values()) await stage.compare(actor);
      return [...left.map(({ actor, reason }) => `${actor.id} ${reason}`),
        ...entered.map(({ id }) => `${id} entered`)];
    };
    const red = { tags: ['red'] };
    assert.deepEqual(await changes([...runner(1, red), ...runner(2, red), ...runner(3)]),
      ['1 entered', '2 entered']);
    assert.deepEqual(await changes([{ actor: 1, setTags: {} }, { actor: 2, despawn: {} }]),
      ['1 out of interest', '2 despawned']);
    assert.equal(stage.decoder.actors.size, 0);
    assert.deepEqual(await changes([{ actor: 1, setTags: red }]), ['1 entered']);
    assert.deepEqual(await changes([{ actor: 1, setTags: { tags: ['é', 'red'] } }]), ['1 entered']);
    assert.deepEqual(await changes([{ actor: 1, despawn: {} }, ...runner(1, red)]),
      ['1 despawned', '1 entered']);
  });

  it('keep ids above 2⁵³ apart', async (t) => {
    const stage = await open(t);
    const ids = [31n, 63n, 2n ** 53n, 2n ** 53n + 1n, 2n ** 64n - 1n];
    await stage.play(3, ids.flatMap((id) => runner(String(id))));
    assert.deepEqual([...stage.decoder.actors.keys()], ids);
  });

  it('update actors from old bases under a budget', async (t) => {
    const stage = await open(t, { interest: { all: true, bytesPerSecond: 12_000 } });
    await stage.play(60, Array.from({ length: 12 }, (_, i) => runner(i + 1)).flat());
    const ticks = [...stage.decoder.actors.values()].map((actor) => actor.tick);
    assert.equal(ticks.length, 12);
    assert.ok(new Set(ticks).size > 1, 'the actors did not take turns');
  });

  it('join a frame from parts, and a part from pieces', async (t) => {
    const long = (i: number): string => String(i).padEnd(250, '-');
    const many = (make: (i: number) => Message): Message[] =>
      Array.from({ length: 4000 }, (_, i) => make(i));
    for (const name of ['giant', 'giantess']) {
      await rpc.call('CreateAsset', {
        name,
        skeleton: {
          joints: many((i) => ({ name: long(i), rest: { translation: { x: i / 1000 } } })),
          fields: many((i) => ({ component: long(0), name: long(i), initial: { i32Value: i } })),
        },
      });
    }
    const stage = await open(t);
    await stage.play(2, [...runner(1), { actor: 2, spawn: { asset: 'giant' } },
      { actor: 3, spawn: { asset: 'giantess' } }, ...runner(4)]);
    assert.equal(stage.decoder.actors.size, 4);
    assert.equal(stage.actor(3).fields[3999], 3999);
    const split = stage.messages.filter((message) => message.more);
    assert.ok(split.some((message) => message.posesContinue), 'no part came in pieces');
    assert.ok(split.some((message) => !message.posesContinue), 'no frame came in parts');
  });

  it('are refused, with the remedy, if they hold recipes', async (t) => {
    const { simulationVersion } = await rpc.call('GetDaemon');
    const stage = await open(t, { encoding: 'ENCODING_RECIPE', simulationVersion });
    await assert.rejects(stage.step(runner(1)), /recipe; subscribe with ENCODING_COMPACT/);
  });

  it('are refused when cut, and refused or finite when corrupt', async (t) => {
    const stage = await open(t);
    await stage.play(6, [...player(1, 'lamp', 'swing'), ...player(40, 'lamp', 'swing')]);
    const parts: Uint8Array[] = stage.messages.map((message) => message.poses);
    const decode = (stream: Uint8Array[]): Decoder => {
      const decoder = new Decoder({ memoryLimit: 1 << 20 });
      for (const poses of stream) decoder.push({ poses });
      return decoder;
    };
    parts.forEach((part, i) => {
      for (let size = 1; size < part.length; ++size) {
        assert.throws(() => decode([...parts.slice(0, i), part.subarray(0, size)]), /cut short/);
      }
    });

    const random = seeded(20260101);
    const trials = 5000;
    let refused = 0;
    for (let trial = 0; trial < trials; ++trial) {
      const stream = parts.map((part) => new Uint8Array(part));
      const victim = stream[random(stream.length)];
      for (let i = random(3); i >= 0; --i) victim[random(victim.length)] ^= 1 + random(255);
      try {
        for (const { position, rotation, local, curves } of decode(stream).actors.values()) {
          const numbers = [...position, ...rotation, ...local, ...curves];
          assert.ok(numbers.every(Number.isFinite), `trial ${trial} gave NaN or infinity`);
        }
      } catch (error) {
        if (!(error instanceof DecodeError)) throw error;
        ++refused;
      }
    }
    assert.ok(refused > trials / 4 && refused < trials, `${refused} were refused`);
  });

  for (const file of [
    'characters/RobotExpressive.glb', 'characters/kaykit/Knight.glb',
    'characters/quaternius/AnimationLibrary_Godot_Standard.gltf', 'gltf/khronos/Fox/Fox.gltf',
    'gltf/khronos/AnimatedMorphCube.glb', 'bvh/cmu_12_01_walk.bvh',
  ]) {
    it(`keep the bound on ${file}`, needsCorpus, async (t) => {
      execFileSync(join(bin, 'posectl'),
        ['--server', daemon.address, 'upload', join(corpus!, file), '--name', 'real']);
      const { clips } = await rpc.call('GetAsset', { name: 'real' });
      for (const errorMm of [0.1, 5]) {
        const stage = await open(t, { errorMm });
        await stage.play(1, [{ actor: 1, spawn: { asset: 'real' } }]);
        for (const { name } of clips.slice(0, 5)) {
          await stage.play(8, [{ actor: 1, switchTo: { clip: name, fade: 0.1 } }]);
        }
      }
    });
  }
});

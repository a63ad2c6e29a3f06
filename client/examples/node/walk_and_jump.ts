// Walks a mannequin in the world of `posed --demo`, makes it jump, and prints what happens.
// usage: npm start -w client/examples/node -- [HOST:PORT]

import { promisify } from 'node:util';

import { type Actor, Decoder, modelMatrices, worldPosition } from '@posed/decoder';

import {
  connect, type Event, type StreamFrame, type StreamService, type WorldService,
} from './api.js';

const WORLD = 'demo';
const ACTOR = 1000 + process.pid; // The demo's own actors have the ids up to 200.

const address = process.argv[2] ?? '127.0.0.1:7470';
const worlds = connect<WorldService>('WorldService', address);
const streams = connect<StreamService>('StreamService', address);

/** Sends one command. A call that succeeds may still hold a command that failed. */
async function apply(action: object): Promise<void> {
  const request = { world: WORLD, batch: { commands: [{ actor: ACTOR, ...action }] } };
  const { results } = await promisify(worlds.Apply.bind(worlds))(request);
  if (results[0].message) throw new Error(results[0].message);
}

function describe({ kind, state, payload }: Event): string | undefined {
  if (kind === 'EVENT_KIND_STATE_ENTERED') return `entered ${state}`;
  if (kind === 'EVENT_KIND_STATE_LEFT') return `left ${state}`;
  return kind === 'EVENT_KIND_MARKER' ? payload?.text : undefined;
}

function headOf(actor: Actor): string {
  const head = actor.schema.joints.findIndex((joint) => joint.name === 'head');
  const model = modelMatrices(actor.schema, actor.local);
  return worldPosition(actor, model, head).map((x) => x.toFixed(2)).join(' ');
}

async function jumpAfterThreeSteps(): Promise<void> {
  const stream = streams.Subscribe();
  stream.write({ open: { world: WORLD, interest: { actors: [ACTOR] } } });
  const decoder = new Decoder();
  let steps = 0;
  for await (const { frame } of stream as AsyncIterable<{ frame?: StreamFrame }>) {
    if (!frame) continue;
    decoder.push(frame);
    if (!frame.more) stream.write({ acknowledge: frame.tick });

    const actor = decoder.actors.get(BigInt(ACTOR));
    if (!actor) throw new Error(`actor ${ACTOR} was despawned`);
    const { kinds = [], kind = [] } = frame.events ?? {};
    for (const text of kind.flatMap((index) => describe(kinds[index]) ?? [])) {
      console.log(`tick ${frame.tick}: ${text}, head at ${headOf(actor)}`);
      if (text === 'left jump') return stream.cancel();
      if (text.startsWith('footstep') && ++steps === 3) await apply({ trigger: { name: 'jump' } });
    }
  }
}

try {
  await apply({ spawn: { asset: 'mannequin', rootMotion: 'ROOT_MOTION_MODE_APPLIED' } });
  await apply({ setParameter: { name: 'velocity_z', number: 1.4 } });
  await jumpAfterThreeSteps();
  await apply({ despawn: {} });
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
} finally {
  worlds.close();
  streams.close();
}

// How the viewer gets from frames to the moment that it shows. These need no browser.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Quaternion, Vector3 } from 'three';

import type { Figure, Moment } from '../../client/viewer/src/world/moment.js';
import { Playhead } from '../../client/viewer/src/world/playhead.js';
import { Tape } from '../../client/viewer/src/world/tape.js';

/** One actor of one joint. */
function frame(tick: number, x: number, changes: Partial<Figure> = {}): Moment {
  const figure: Figure = {
    id: 1n,
    generation: 1n,
    asset: { name: 'a', version: '0' },
    teleports: 0,
    position: new Vector3(x, 0, 0),
    rotation: new Quaternion(),
    scale: 1,
    local: Float32Array.of(0, 0, 0, 0, 0, 0, 1, 1, 1, 1),
    ...changes,
  };
  return { tick, figures: new Map([[figure.id, figure]]) };
}

function tapeOf(...frames: Moment[]): Tape {
  const tape = new Tape(100);
  for (const each of frames) tape.add(each);
  return tape;
}

function figureAt(tape: Tape, tick: number): Figure {
  return tape.at(tick, 10)!.figures.get(1n)!;
}

test('between frames, positions go straight and rotations by the shorter arc', () => {
  const quarterTurnNegated = Float32Array.of(0, 0, 0, 0, -Math.SQRT1_2, 0, -Math.SQRT1_2, 1, 1, 1);
  const { position, local } = figureAt(
    tapeOf(frame(0, 0), frame(4, 2, { local: quarterTurnNegated })),
    2,
  );
  assert.equal(position.x, 1);
  const turn = new Quaternion().fromArray(local, 3);
  assert.ok(Math.abs(turn.angleTo(new Quaternion()) - Math.PI / 4) < 1e-5);
});

test('a teleport, a respawn and a long gap are not smeared', () => {
  for (const later of [
    frame(4, 9, { teleports: 1 }),
    frame(4, 9, { generation: 2n }),
    frame(50, 9),
  ]) {
    const tape = tapeOf(frame(0, 0), later);
    assert.equal(figureAt(tape, later.tick - 0.1).position.x, 0);
    assert.equal(figureAt(tape, later.tick).position.x, 9);
  }
});

test('a tape keeps its span, and a copy keeps what it had', () => {
  const tape = tapeOf(frame(0, 0), frame(50, 0), frame(100, 0));
  const copy = tape.copy();
  tape.add(frame(160, 0));
  assert.deepEqual([tape.oldest?.tick, copy.oldest?.tick, copy.newest?.tick], [50, 0, 100]);
});

test('a tape of large frames is bounded by memory', () => {
  const local = new Float32Array(1 << 20);
  const tape = tapeOf(...Array.from({ length: 100 }, (_, tick) => frame(tick, 0, { local })));
  assert.equal(tape.oldest?.tick, 69);
});

test('the playhead runs evenly through frames that come unevenly, and stops at the last', () => {
  const playhead = new Playhead();
  const arrival = (tick: number): number => tick / 60 + (tick % 6 === 0 ? 0.025 : 0);
  let next = 0;
  let last = 0;
  for (let picture = 2; picture < 300; ++picture) {
    const now = picture / 60;
    for (; arrival(next) <= now; next += 2) playhead.arrived(next, arrival(next));
    const tick = playhead.read(now, 60);
    if (picture > 60) assert.ok(Math.abs(tick - last - 1) < 0.1, `it went from ${last} to ${tick}`);
    last = tick;
  }
  assert.equal(playhead.read(100, 60), next - 2);
});

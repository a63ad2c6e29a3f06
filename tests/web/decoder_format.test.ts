// The decoder against the example and the rules of docs/wire.md.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';

import { DecodeError, Decoder, type DecoderOptions, modelMatrices } from '@posed/decoder';

const ONE = '0000803f', ZERO = '00000000';

/** The example's schema record, in pieces that a test can replace. */
const SCHEMA = {
  head: '02 00 0161 0700000000000000',
  error: '000000000000803f',
  joints: '01 016a',
  parent: '00',
  translation: ZERO + ONE + ZERO,
  rotation: ZERO + ZERO + ZERO + ONE,
  scale: ONE + ONE + ONE,
  inverseBind: `${ONE + ZERO + ZERO + ZERO}`.repeat(2) + `${ONE + ZERO} 000080bf ${ZERO}`,
  curves: `01 0163 00 ${ZERO}`,
  fields: '01 00 016b 05000000 0166 00 00',
  steps: '08 07 0000803b',
  slots: '01 00 0000803c 0000803b 10',
};
const schema = (changes: Partial<typeof SCHEMA> = {}): string =>
  Object.values({ ...SCHEMA, ...changes }).join('');

const ENTER = '16 01 00 01 0178 e61f18';
const TICK_3 = `01 03 00 00 ${schema()} ${ENTER} 00`;
const TICK_4 = '01 04 80c69b0b 00 14 6863607085080d 00';

const bytes = (hex: string): Uint8Array => Buffer.from(hex.replaceAll(' ', ''), 'hex');

/** Packs a body's bits, given in the order that they are read, into hexadecimal. */
function body(bits: string): string {
  const groups = bits.replaceAll(' ', '').match(/.{1,8}/g)!;
  return Buffer.from(groups.map((group) => parseInt([...group].reverse().join(''), 2)))
    .toString('hex');
}

function decode(parts: string[], options?: DecoderOptions): Decoder {
  const decoder = new Decoder(options);
  for (const part of parts) decoder.push({ poses: bytes(part) });
  return decoder;
}

describe('the example', () => {
  it('enters an actor at x = 1', () => {
    const frame = new Decoder().push({ poses: bytes(TICK_3) })!;
    const [actor] = frame.entered;
    assert.deepEqual([frame.tick, actor.id, actor.generation, actor.tags], [3n, 5n, 1n, ['x']]);
    assert.deepEqual([...actor.position, ...actor.rotation], [1, 0, 0, 0, 0, 0, 1]);
    assert.deepEqual([...actor.local], [0, 1, 0, 0, 0, 0, 1, 1, 1, 1]);
    const { asset, version, error, fields } = actor.schema;
    assert.deepEqual([asset, version, error], ['a', '0000000000000007', 1 / 128]);
    assert.deepEqual(fields, [{
      joint: -1, component: 'k', componentId: 5, name: 'f', type: 'bool', stepped: false,
      initial: false,
    }]);
  });

  it('turns its joint, and sets its curve and its field', () => {
    const frame = decode([TICK_3]).push({ poses: bytes(TICK_4) })!;
    const [actor] = frame.updated;
    assert.deepEqual([frame.flicks, frame.time], [23_520_000n, 1 / 30]);
    assert.deepEqual(actor.local.slice(3, 7), Float32Array.of(0, 0.8, 0, 0.6));
    assert.deepEqual([...actor.curves, ...actor.fields], [0.5, true]);
  });

  it('may come a byte at a time, in a buffer that is used again', () => {
    const decoder = new Decoder();
    const poses = Buffer.alloc(1);
    const frames = [...bytes(TICK_3)].map((byte, i, all) =>
      decoder.push({ poses: poses.fill(byte), posesContinue: i + 1 < all.length }));
    assert.deepEqual(frames.filter(Boolean).map((frame) => frame!.entered[0].position[0]), [1]);
    assert.equal(decoder.push({ poses: new Uint8Array() }), undefined);
  });

  it('starts again from an update of age 0', () => {
    const decoder = decode([TICK_3, TICK_4, `01 09 80c69b0b 00 15 00 ${body('0000 1 1')} 00`]);
    const { position, local, curves, fields, schema: { rest } } = decoder.actors.get(5n)!;
    assert.deepEqual([position[0], curves[0], fields[0], local], [0, 0, false, rest]);
  });

  it('keeps its pose through a change of level', () => {
    const level2 = body('1 1 01000 0 0 0  0 0 0 1 1');
    const decoder = decode([TICK_3, TICK_4, `01 05 80c69b0b 00 14 ${level2} 00`]);
    assert.deepEqual(decoder.actors.get(5n)!.local.slice(3, 7), Float32Array.of(0, 0.8, 0, 0.6));
  });

  it('may define its schema again once the actor has left', () => {
    const again = schema({ joints: '01 016b' });
    const decoder = decode([TICK_3, '01 04 00 00 17 01 00', `01 05 00 00 ${again} ${ENTER} 00`]);
    assert.equal(decoder.actors.get(5n)!.schema.joints[0].name, 'k');
  });
});

describe('bad input', () => {
  const first = (changes: Partial<typeof SCHEMA>): string[] =>
    [`01 03 00 00 ${schema(changes)} 00`];
  const second = (records: string): string[] => [TICK_3, `01 04 00 00 ${records} 00`];
  const update = (bits: string): string[] => second(`14 ${body(bits)}`);
  const cases: [string, string[], RegExp][] = [
    ['another version', ['02 03 00 00 00'], /version is 2/],
    ['bytes after the end', [`${TICK_3} 00`], /bytes after its end/],
    ['a varint of 65 bits', ['01 ffffffffffffffffff02 00 00 00'], /more than 64 bits/],
    ['a time of 2⁶³', ['01 00 80808080808080808001 00 00'], /more than 63 bits/],
    ['a tick that goes back', [TICK_3, '01 02 00 00 00'], /goes back from 3 to 2/],
    ['a time that goes back', [TICK_3, TICK_4, '01 05 00 00 00'], /time goes back/],
    ['a missing part', ['01 03 00 00 01', '01 03 00 02 00'], /part 2 came where part 1/],
    ['a part of another tick', ['01 03 00 00 01', '01 04 00 01 00'], /another tick/],
    ['a record of kind 3', second('03'), /no kind of record 3/],
    ['an id again in the next part', [`${TICK_3.slice(0, -2)}01`, '01 03 00 01 17 00 00'], /rise/],
    ['an id of 2⁶⁴', second('83 808080808080808008'), /id has more than 64 bits/],
    ['an unknown actor', second('18 00'), /actor 6: it is not in view/],
    ['an unknown schema', second('1a 01 07'), /schema 7 has not been defined/],
    ['a schema that is in use', second(schema()), /defined again while/],
    ['a wrong base', second('15 02 30'), /base is tick 2, but its last state is of 3/],
    ['an unknown reason to leave', second('17 02'), /no reason 2/],
    ['65 tags', second('1a 01 00 41'), /tags is 65/],
    ['a tag of 4 GB', second('1a 01 00 01 ffffffff0f'), /length of a tag is 4294967295/],
    ['an unknown form', update('1 1 10001'), /no form 17/],
    ['a scale of 0', update(`1 0 0 1 ${'0'.repeat(32)}`), /scale is 0/],
    ['a position that is NaN', update(`1 0 0 0 1 ${'1'.repeat(64)}`), /position is NaN/],
    ['a rotation of no length', update(`1 1 11110 000 0 ${'0'.repeat(128)}`), /length 0/],
    ['a slot out of range', update('000 1 0000 1 1000 010'), /no slot 1 among 1/],
    ['a curve out of range', update('0000 010 010'), /no curve 1 among 1/],
    ['a count of 33 bits', update(`0000 ${'0'.repeat(40)}`), /more than 32 bits/],
    ['padding that is not zero', update('0000 1 1 01'), /padding/],
    ['an error of 0', first({ error: ZERO + ZERO }), /error is 0/],
    ['no joints', first({ joints: '00' }), /no joints/],
    ['2³² joints', first({ joints: '8080808010' }), /joints is 4294967296/],
    ['a joint that is its own parent', first({ parent: '01' }), /cycle/],
    ['a parent out of range', first({ parent: '02' }), /parent \+ 1 is 2/],
    ['a long rest rotation', first({ rotation: ONE.repeat(4) }), /not of unit length/],
    ['an infinite rest scale', first({ scale: `0000807f ${ONE + ONE}` }), /Infinity/],
    ['an unknown type', first({ fields: '01 00 016b 05000000 0166 0c' }), /type of field 12/],
    ['a negative u32', first({ fields: '01 00 016b 05000000 0166 02 01' }), /-1 does not fit/],
    ['a rotation step of 2', first({ steps: '08 07 00000040' }), /rotation step is 2/],
    ['a scale shift of 24', first({ slots: '01 00 0000803c 0000803b 18' }), /shift is 24/],
  ];
  for (const [name, parts, message] of cases) {
    it(`is refused: ${name}`, () => {
      assert.throws(() => decode(parts), { name: 'DecodeError', message });
    });
  }

  it('ends the stream', () => {
    const decoder = decode([TICK_3]);
    assert.throws(() => decoder.push({ poses: bytes('07') }), DecodeError);
    assert.throws(() => decoder.push({ poses: bytes(TICK_4) }), /version is 7/);
  });

  it('cannot take more memory than the limit, which leaving gives back', () => {
    const crowd = (tick: string, record: string): string =>
      `01 ${tick} 00 00 ${record.repeat(500)} 00`;
    const [enter, leave] = ['06 01 00 00 30', '07 00'];
    const start = `01 03 00 00 ${schema()} 00`;
    const turns = [start, crowd('04', enter), crowd('05', leave), crowd('06', enter)];
    assert.equal(decode(turns, { memoryLimit: 1_000_000 }).actors.size, 500);
    assert.throws(() => decode(turns, { memoryLimit: 100_000 }), /memoryLimit of 100000 bytes/);
  });

  it('cannot continue a part for ever', () => {
    const decoder = new Decoder();
    const piece = { poses: new Uint8Array(1 << 20), posesContinue: true };
    for (let i = 0; i < 64; ++i) decoder.push(piece);
    assert.throws(() => decoder.push(piece), /over 64 MiB/);
  });
});

describe('modelMatrices', () => {
  const { schema: oneJoint } = decode([TICK_3]).actors.get(5n)!;

  it('scales, then rotates, then translates, whatever the length of the rotation', () => {
    const quarterTurnAboutZ = [0, 0, 3, 3];
    const matrix = modelMatrices(oneJoint, [7, 8, 9, ...quarterTurnAboutZ, 2, 3, 4]);
    assert.deepEqual([...matrix].map((x) => Math.round(x * 1e9) / 1e9 + 0),
      [0, 2, 0, -3, 0, 0, 0, 0, 4, 7, 8, 9]);
  });

  it('refuses arrays that are too short', () => {
    assert.throws(() => modelMatrices(oneJoint, oneJoint.rest, new Float32Array(11)), RangeError);
  });
});

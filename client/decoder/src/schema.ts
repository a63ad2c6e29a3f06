import type { BitReader } from './bits.js';
import { DecodeError } from './error.js';
import { readTransform } from './rotations.js';
import type { Curve, Field, Schema } from './types.js';
import { MAX_STRING_BYTES, readFieldType, readValue } from './values.js';

/** Of joints, of curves and of fields. */
const MAX_COUNT = 4096;
const MAX_SCALE_SHIFT = 23;

/** A joint that is sent. */
export interface Slot {
  readonly joint: number;
  readonly rotationStep: number;
  readonly translationStep: number;
  readonly scaleShift: number;
}

/** A schema, with what is needed to read the bodies of its actors. */
export interface Layout {
  readonly schema: Schema;
  /** The schema's rest transforms, as the bits of their floats. */
  readonly restBits: Uint32Array;
  readonly positionStep: number;
  readonly curveStep: number;
  readonly turnStep: number;
  readonly slots: readonly Slot[];
}

interface Joints {
  readonly names: string[];
  readonly parents: Int32Array;
  readonly rest: Float32Array;
  readonly inverseBind: Float32Array;
}

/** Reads a schema record from just after its id. */
export function readLayout(reader: BitReader): Layout {
  const asset = reader.string("an asset's name", MAX_STRING_BYTES);
  const [low, high] = [reader.bits(32), reader.bits(32)];
  const version = [high, low].map((half) => half.toString(16).padStart(8, '0')).join('');
  const error = positive(reader.f64('the error'), 'the error', 1);

  const { names, parents, rest, inverseBind } = readJoints(reader);
  const order = parentsFirst(parents);
  const curves = readCurves(reader, names.length);
  const fields = readFields(reader, names.length);

  const positionStep = 2 ** -reader.bits(8);
  const curveStep = 2 ** -reader.bits(8);
  const turnStep = readStep(reader, "the root's rotation step", 1);
  const slots = readSlots(reader, parents);

  const sent = new Set(slots.map((slot) => slot.joint));
  const joints = names.map((name, i) => ({ name, parent: parents[i], sent: sent.has(i) }));
  const schema = { asset, version, error, joints, order, rest, inverseBind, curves, fields };
  const restBits = new Uint32Array(rest.buffer);
  return { schema, restBits, positionStep, curveStep, turnStep, slots };
}

function readJoints(reader: BitReader): Joints {
  const count = reader.varint('the number of joints', MAX_COUNT);
  if (count === 0) throw new DecodeError('a schema has no joints');
  const names: string[] = [];
  const parents = new Int32Array(count);
  const rest = new Float32Array(count * 10);
  const inverseBind = new Float32Array(count * 12);
  for (let joint = 0; joint < count; ++joint) {
    names.push(reader.string("a joint's name", MAX_STRING_BYTES));
    parents[joint] = reader.varint("a joint's parent + 1", count) - 1;
    if (Math.abs(readTransform(reader, rest, joint * 10) - 1) > 1e-3) {
      throw new DecodeError(`the rest rotation of joint ${joint} is not of unit length`);
    }
    for (let i = 0; i < 12; ++i) inverseBind[joint * 12 + i] = reader.f32('an inverse bind matrix');
  }
  return { names, parents, rest, inverseBind };
}

function parentsFirst(parents: Int32Array): Uint16Array {
  const children = Array.from(parents, (): number[] => []);
  const order: number[] = [];
  parents.forEach((parent, joint) => (parent < 0 ? order : children[parent]).push(joint));
  for (let i = 0; i < order.length; ++i) order.push(...children[order[i]]);
  // No root leads to the joints of a cycle.
  if (order.length < parents.length) throw new DecodeError("the joints' parents form a cycle");
  return Uint16Array.from(order);
}

function readCurves(reader: BitReader, jointCount: number): Curve[] {
  const curves: Curve[] = [];
  const seen = new Set<number>();
  for (let left = reader.varint('the number of curves', MAX_COUNT); left > 0; --left) {
    const name = reader.string("a curve's name", MAX_STRING_BYTES);
    const joint = reader.varint("a curve's joint", jointCount - 1);
    if (seen.has(joint) && curves.at(-1)?.joint !== joint) {
      throw new DecodeError(`the curves of joint ${joint} are not neighbours`);
    }
    seen.add(joint);
    curves.push({ name, joint, rest: reader.f32("a curve's rest") });
  }
  return curves;
}

function readFields(reader: BitReader, jointCount: number): Field[] {
  return Array.from({ length: reader.varint('the number of fields', MAX_COUNT) }, () => {
    const joint = reader.varint("a field's joint + 1", jointCount) - 1;
    const component = reader.string("a component's name", MAX_STRING_BYTES);
    const componentId = reader.bits(32);
    const name = reader.string("a field's name", MAX_STRING_BYTES);
    const type = readFieldType(reader);
    const stepped = reader.flag();
    const initial = readValue(reader, type);
    reader.align();
    return { joint, component, componentId, name, type, stepped, initial };
  });
}

function readSlots(reader: BitReader, parents: Int32Array): Slot[] {
  const sent = new Uint8Array(parents.length);
  return Array.from({ length: reader.varint('the number of slots', parents.length) }, () => {
    const joint = reader.varint("a slot's joint", parents.length - 1);
    if (sent[joint]) throw new DecodeError(`joint ${joint} has two slots`);
    if (parents[joint] >= 0 && !sent[parents[joint]]) {
      throw new DecodeError(`the slot of joint ${joint} does not follow its parent's`);
    }
    sent[joint] = 1;
    const rotationStep = readStep(reader, 'a rotation step', 1);
    const translationStep = readStep(reader, 'a translation step', Math.fround(1e20));
    const scaleShift = reader.bits(8);
    if (scaleShift > MAX_SCALE_SHIFT) {
      throw new DecodeError(`a scale shift is ${scaleShift}, which is over ${MAX_SCALE_SHIFT}`);
    }
    return { joint, rotationStep, translationStep, scaleShift };
  });
}

function readStep(reader: BitReader, what: string, max: number): number {
  return positive(reader.f32(what), what, max);
}

function positive(value: number, what: string, max: number): number {
  if (value > 0 && value <= max) return value;
  throw new DecodeError(`${what} is ${value}, and must be over 0 and at most ${max}`);
}

import { type BitReader, finite, signed } from './bits.js';
import { DecodeError } from './error.js';
import { IDENTITY, readRotation, readTransform, unproject } from './rotations.js';
import type { Layout } from './schema.js';
import type { Actor, FieldValue, Schema } from './types.js';
import { readValue } from './values.js';

/** The forms below these are levels, each of which halves the steps. */
const FLOATS = 15;
const RECIPE = 16;

/** An actor's codes are its turn, and then for each slot a rotation, a translation and a scale. */
const TURN_CODES = 3;
const SLOT_CODES = 9;

const scaleBits = new Uint32Array(1);
const scaleFloat = new Float32Array(scaleBits.buffer);

/** The state that bodies change, and the pose that follows from it. */
export class ActorState implements Actor {
  readonly schema: Schema;
  tick = 0n;
  time = 0;
  teleports = 0;
  readonly position = new Float64Array(3);
  readonly rotation = new Float64Array(4);
  scale = 1;
  readonly local: Float32Array;
  readonly curves: Float32Array;
  readonly fields: FieldValue[];

  readonly #layout: Layout;
  readonly #codes: Int32Array;
  #form = 0;

  constructor(
    readonly id: bigint, readonly generation: bigint, readonly tags: readonly string[],
    layout: Layout,
  ) {
    this.schema = layout.schema;
    this.local = layout.schema.rest.slice();
    this.curves = new Float32Array(layout.schema.curves.length);
    this.fields = layout.schema.fields.map((field) => field.initial);
    this.#layout = layout;
    this.#codes = new Int32Array(TURN_CODES + layout.slots.length * SLOT_CODES);
  }

  /** Goes back to the state that a body with no base starts from. */
  forgetBase(): void {
    this.#form = 0;
    this.#codes.fill(0);
    this.teleports = 0;
    this.position.fill(0);
    this.scale = 1;
    this.local.set(this.schema.rest);
    this.curves.fill(0);
    this.schema.fields.forEach((field, i) => (this.fields[i] = field.initial));
  }

  readBody(reader: BitReader): void {
    const oldForm = this.#form;
    const jumped = reader.flag() && this.#readRareChanges(reader);
    this.#readPosition(reader, jumped);
    if (this.#form === FLOATS) {
      readRotation(reader, this.rotation, 0);
      for (const { joint } of this.#layout.slots) readTransform(reader, this.local, joint * 10);
    } else {
      this.#readCodes(reader, this.#form !== oldForm);
    }
    if (this.curves.length > 0) this.#readCurves(reader);
    if (this.fields.length > 0) this.#readFields(reader);
    reader.align();
  }

  /** Returns whether the position is given whole. */
  #readRareChanges(reader: BitReader): boolean {
    if (reader.flag()) this.#changeForm(reader.bits(5));
    if (reader.flag()) this.teleports = reader.golomb(0);
    if (reader.flag()) {
      this.scale = reader.f32("the actor's scale");
      if (this.scale <= 0) throw new DecodeError(`the actor's scale is ${this.scale}, not over 0`);
    }
    return reader.flag();
  }

  #changeForm(form: number): void {
    if (form === RECIPE) {
      throw new DecodeError('the pose is a recipe; subscribe with ENCODING_COMPACT instead');
    }
    if (form > RECIPE) throw new DecodeError(`there is no form ${form}`);
    const codes = this.#codes;
    const rise = form - this.#form;
    if (form === FLOATS || this.#form === FLOATS) {
      codes.fill(0);
    } else {
      for (let i = 0; i < codes.length; ++i) {
        codes[i] = rise > 0 ? codes[i] << rise : codes[i] >> -rise;
      }
    }
    this.#form = form;
  }

  #readPosition(reader: BitReader, jumped: boolean): void {
    if (jumped) {
      for (let axis = 0; axis < 3; ++axis) this.position[axis] = reader.f64('the position');
    } else if (reader.flag()) {
      for (let axis = 0; axis < 3; ++axis) {
        this.position[axis] += readTripleCode(reader) * this.#layout.positionStep;
      }
    }
  }

  /** Only what changed is posed again, unless the form did, which changes every code's meaning. */
  #readCodes(reader: BitReader, newForm: boolean): void {
    const codes = this.#codes;
    const { slots, turnStep } = this.#layout;
    const fineness = 1 / (1 << this.#form);
    if (reader.flag()) {
      for (let axis = 0; axis < 3; ++axis) codes[axis] += readTripleCode(reader);
    }
    unproject(this.rotation, IDENTITY, 0, codes, 0, turnStep * fineness);

    if (reader.flag()) {
      const cap = reader.bits(4);
      for (let channel = 0; channel < 3; ++channel) {
        let slot = -1;
        for (let left = reader.golomb(channel === 0 ? 4 : 0); left > 0; --left) {
          slot = readIndex(reader, slot, slots.length, 'slot');
          const at = TURN_CODES + slot * SLOT_CODES + channel * 3;
          for (let i = at; i < at + 3; ++i) {
            const bitLength = 32 - Math.clz32(codes[i] ^ (codes[i] >> 31));
            codes[i] += signed(reader.golomb(Math.min(cap, Math.max(0, bitLength - 2))));
          }
          this.#pose(slot, channel, fineness);
        }
      }
    }
    for (let slot = 0; newForm && slot < slots.length; ++slot) {
      for (let channel = 0; channel < 3; ++channel) this.#pose(slot, channel, fineness);
    }
  }

  /** Turns a slot's codes of rotation (0), translation (1) or scale (2) into floats. */
  #pose(slot: number, channel: number, fineness: number): void {
    const { joint, rotationStep, translationStep, scaleShift } = this.#layout.slots[slot];
    const codes = this.#codes, local = this.local, rest = this.schema.rest;
    const from = TURN_CODES + slot * SLOT_CODES + channel * 3;
    const to = joint * 10;
    if (channel === 0) {
      unproject(local, rest, to + 3, codes, from, rotationStep * fineness);
    } else if (channel === 1) {
      for (let axis = 0; axis < 3; ++axis) {
        local[to + axis] = rest[to + axis] + codes[from + axis] * translationStep * fineness;
      }
    } else {
      const shift = Math.max(0, scaleShift - this.#form);
      for (let axis = 0; axis < 3; ++axis) {
        const code = codes[from + axis], restBits = this.#layout.restBits[to + 7 + axis];
        scaleBits[0] = code === 0 ? restBits : ((restBits >>> shift) + code) << shift;
        local[to + 7 + axis] = finite(scaleFloat[0], "a joint's scale");
      }
    }
  }

  #readCurves(reader: BitReader): void {
    const curves = this.curves;
    for (let left = reader.golomb(0), i = -1; left > 0; --left) {
      i = readIndex(reader, i, curves.length, 'curve');
      const steps = signed(reader.golomb(3));
      curves[i] = steps === 0 ? reader.f32('a curve') : curves[i] + steps * this.#layout.curveStep;
    }
  }

  #readFields(reader: BitReader): void {
    for (let left = reader.golomb(0), i = -1; left > 0; --left) {
      i = readIndex(reader, i, this.fields.length, 'field');
      this.fields[i] = readValue(reader, this.schema.fields[i].type);
    }
  }
}

function readTripleCode(reader: BitReader): number {
  return reader.flag() ? signed(reader.golomb(7) + 1) : 0;
}

/** Of a list's next item. Indices rise, so this also bounds the list's length. */
function readIndex(reader: BitReader, previous: number, count: number, what: string): number {
  const index = previous + 1 + reader.golomb(0);
  if (index >= count) throw new DecodeError(`there is no ${what} ${index} among ${count}`);
  return index;
}

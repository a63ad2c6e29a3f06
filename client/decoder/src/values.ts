import type { BitReader } from './bits.js';
import { DecodeError } from './error.js';
import type { FieldType, FieldValue } from './types.js';

/** Of a name, a tag or a string field. */
export const MAX_STRING_BYTES = 256;

/** In the order of their numbers on the wire. */
const FIELD_TYPES: readonly FieldType[] = [
  'bool', 'i32', 'u32', 'u64', 'enum', 'float', 'vec2', 'vec3', 'vec4', 'quat', 'color', 'string',
];

export function readFieldType(reader: BitReader): FieldType {
  const type = reader.bits(7);
  if (type >= FIELD_TYPES.length) throw new DecodeError(`there is no type of field ${type}`);
  return FIELD_TYPES[type];
}

export function readValue(reader: BitReader, type: FieldType): FieldValue {
  switch (type) {
    case 'bool':
      return reader.flag();
    case 'i32':
      return readInteger(reader, type, -(2 ** 31), 2 ** 31 - 1);
    case 'u32':
    case 'color':
      return readInteger(reader, type, 0, 2 ** 32 - 1);
    case 'u64':
      return BigInt.asUintN(64, readSigned(reader));
    case 'enum':
      return readSigned(reader);
    case 'float':
      return reader.f32('a field');
    case 'vec2':
      return readFloats(reader, 2);
    case 'vec3':
      return readFloats(reader, 3);
    case 'vec4':
    case 'quat':
      return readFloats(reader, 4);
    case 'string':
      return reader.string('a string field', MAX_STRING_BYTES);
  }
}

function readSigned(reader: BitReader): bigint {
  const zigzag = reader.bigVarint();
  return (zigzag >> 1n) ^ -(zigzag & 1n);
}

function readInteger(reader: BitReader, type: FieldType, min: number, max: number): number {
  const value = readSigned(reader);
  if (value < min || value > max) {
    throw new DecodeError(`${value} does not fit a field of type ${type}`);
  }
  return Number(value);
}

function readFloats(reader: BitReader, count: number): number[] {
  return Array.from({ length: count }, () => reader.f32('a field'));
}

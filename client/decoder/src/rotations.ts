// Quaternions, as four numbers at an offset in an array: x, y, z and w.

import type { BitReader } from './bits.js';
import { DecodeError } from './error.js';

type Floats = Float32Array | Float64Array;

export const IDENTITY = Float32Array.of(0, 0, 0, 1);

/** Sets `out` to `base * unproject(codes * step)`. `base` is read at the same offset as `out`. */
export function unproject(
  out: Floats, base: Float32Array, at: number, codes: Int32Array, codesAt: number, step: number,
): void {
  const px = codes[codesAt] * step, py = codes[codesAt + 1] * step, pz = codes[codesAt + 2] * step;
  const scale = 2 / (1 + px * px + py * py + pz * pz);
  const x = px * scale, y = py * scale, z = pz * scale, w = scale - 1;
  const bx = base[at], by = base[at + 1], bz = base[at + 2], bw = base[at + 3];
  out[at] = bw * x + bx * w + by * z - bz * y;
  out[at + 1] = bw * y - bx * z + by * w + bz * x;
  out[at + 2] = bw * z + bx * y - by * x + bz * w;
  out[at + 3] = bw * w - bx * x - by * y - bz * z;
}

/** Reads four floats and normalizes them. Returns the square of the length that they had. */
export function readRotation(reader: BitReader, out: Floats, at: number): number {
  let square = 0;
  for (let i = at; i < at + 4; ++i) {
    out[i] = reader.f32('a rotation');
    square += out[i] * out[i];
  }
  if (square < 1e-30 || square > 1e30) {
    throw new DecodeError(`a rotation of length ${Math.sqrt(square)} cannot be normalized`);
  }
  const length = Math.sqrt(square);
  for (let i = at; i < at + 4; ++i) out[i] /= length;
  return square;
}

/** Reads a transform, and returns what readRotation does. */
export function readTransform(reader: BitReader, out: Float32Array, at: number): number {
  for (let i = 0; i < 3; ++i) out[at + i] = reader.f32('a translation');
  const square = readRotation(reader, out, at + 3);
  for (let i = 7; i < 10; ++i) out[at + i] = reader.f32('a scale');
  return square;
}

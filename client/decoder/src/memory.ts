// A record of a few bytes can ask for a large state, so the decoder keeps an account. The sizes are
// rough, and err on the high side.

import { DecodeError } from './error.js';
import type { Schema } from './types.js';
import { MAX_STRING_BYTES } from './values.js';

const OBJECT_BYTES = 100;

/** A string takes up to two bytes of memory for each on the wire. */
export function schemaBytes(schema: Schema, wireBytes: number): number {
  const objects = 10 + schema.joints.length * 2 + schema.curves.length + schema.fields.length;
  return objects * OBJECT_BYTES + wireBytes * 2;
}

/** Allows for the largest value of each field, since an update is not charged. */
export function actorBytes(schema: Schema): number {
  let bytes = 12 * OBJECT_BYTES + schema.joints.length * 76 + schema.curves.length * 4;
  for (const { type } of schema.fields) {
    bytes += OBJECT_BYTES + (type === 'string' ? MAX_STRING_BYTES * 2 : 0);
  }
  return bytes;
}

export function tagBytes(tags: readonly string[]): number {
  return tags.reduce((sum, tag) => sum + OBJECT_BYTES + tag.length * 2, 0);
}

export class MemoryAccount {
  private used = 0;

  constructor(private readonly limit: number) {}

  charge(bytes: number): void {
    this.used += bytes;
    if (this.used > this.limit) {
      throw new DecodeError(`the stream needs more than the memoryLimit of ${this.limit} bytes`);
    }
  }

  refund(bytes: number): void {
    this.used -= bytes;
  }
}

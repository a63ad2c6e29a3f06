import { DecodeError } from './error.js';

/** A load of 32 bits from any byte leaves at least this many after the bit that it is for. */
const WINDOW = 25;
const WINDOW_MASK = (1 << WINDOW) - 1;
const MAX_U32 = 0xffffffff;

const floatBits = new DataView(new ArrayBuffer(8));
const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** Undoes the zigzag of a number up to 2³², wrapping as a code does. */
export function signed(zigzag: number): number {
  return zigzag > MAX_U32 ? 1 << 31 : (zigzag >>> 1) ^ -(zigzag & 1);
}

/** Reads the numbers of one part, lowest bit first. Every read checks for the end. */
export class BitReader {
  private readonly view: DataView;
  private readonly end: number;
  private position = 0;

  /** Copies the pieces, which total `size` bytes, and pads them so that any load is in range. */
  constructor(pieces: readonly Uint8Array[], size: number) {
    const bytes = new Uint8Array(size + 4);
    let offset = 0;
    for (const piece of pieces) {
      bytes.set(piece, offset);
      offset += piece.length;
    }
    this.view = new DataView(bytes.buffer);
    this.end = size * 8;
  }

  get bytesRead(): number {
    return this.position >>> 3;
  }

  get bytesLeft(): number {
    return (this.end - this.position) >>> 3;
  }

  flag(): boolean {
    return this.bits(1) === 1;
  }

  /** `count` is from 0 to 32. */
  bits(count: number): number {
    if (count > WINDOW) return this.bits(16) + this.bits(count - 16) * 0x10000;
    const window = this.peek();
    this.skip(count);
    return window & ((1 << count) - 1);
  }

  /** Exp-Golomb of order `k`, which is at most 15. */
  golomb(k: number): number {
    const window = this.peek();
    const zeros = 31 - Math.clz32(window & -window);
    const width = zeros + k;
    if (window === 0 || zeros + 1 + width > WINDOW) return this.longGolomb(k);
    this.skip(zeros + 1 + width);
    return (1 << width) - (1 << k) + ((window >>> (zeros + 1)) & ((1 << width) - 1));
  }

  /** A varint of any size. */
  bigVarint(): bigint {
    let value = 0n;
    for (let shift = 0n; shift < 70n; shift += 7n) {
      const byte = this.bits(8);
      value |= BigInt(byte & 127) << shift;
      if (byte < 128 && value >> 64n === 0n) return value;
      if (byte < 128) break;
    }
    throw new DecodeError('a varint has more than 64 bits');
  }

  /** A varint that counts or indexes something. */
  varint(what: string, max: number): number {
    const value = this.bigVarint();
    if (value > max) throw new DecodeError(`${what} is ${value}, and may be at most ${max}`);
    return Number(value);
  }

  f32(what: string): number {
    floatBits.setUint32(0, this.bits(32));
    return finite(floatBits.getFloat32(0), what);
  }

  f64(what: string): number {
    floatBits.setUint32(4, this.bits(32));
    floatBits.setUint32(0, this.bits(32));
    return finite(floatBits.getFloat64(0), what);
  }

  /** Bytes that are not UTF-8 become U+FFFD. */
  string(what: string, maxBytes: number): string {
    const bytes = new Uint8Array(this.varint(`the length of ${what}`, maxBytes));
    for (let i = 0; i < bytes.length; ++i) bytes[i] = this.bits(8);
    return utf8.decode(bytes);
  }

  align(): void {
    if (this.bits(-this.position & 7) !== 0) throw new DecodeError('padding bits are not zero');
  }

  private peek(): number {
    return (this.view.getInt32(this.position >>> 3, true) >>> (this.position & 7)) & WINDOW_MASK;
  }

  private skip(count: number): void {
    if (this.position + count > this.end) throw new DecodeError('the part is cut short');
    this.position += count;
  }

  private longGolomb(k: number): number {
    let width = k;
    while (width <= 32 && !this.flag()) ++width;
    const value = width > 32 ? Infinity : 2 ** width - 2 ** k + this.bits(width);
    if (value > MAX_U32) throw new DecodeError('an Exp-Golomb number has more than 32 bits');
    return value;
  }
}

export function finite(value: number, what: string): number {
  if (!Number.isFinite(value)) throw new DecodeError(`${what} is ${value}, which is not finite`);
  return value;
}

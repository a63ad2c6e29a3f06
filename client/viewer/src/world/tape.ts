import { between, type Moment } from './moment.js';

const MOST_BYTES = 128 << 20;
/** What a figure's objects take, beside its joints. */
const FIGURE_BYTES = 400;

/** The frames that came last, in the order of their ticks. */
export class Tape {
  private frames: Moment[] = [];
  private bytes = 0;

  /** Keeps `span` ticks, or fewer if they would take too much memory. */
  constructor(private readonly span: number) {}

  get oldest(): Moment | undefined {
    return this.frames.at(0);
  }

  get newest(): Moment | undefined {
    return this.frames.at(-1);
  }

  /** A frame that is not later than the others replaces them, as after a stream is opened again. */
  add(frame: Moment): void {
    while (this.newest && this.newest.tick >= frame.tick) this.forget(this.frames.pop());
    this.frames.push(frame);
    this.bytes += bytesOf(frame);
    while (
      this.frames.length > 2 &&
      (this.bytes > MOST_BYTES || this.frames[1].tick <= frame.tick - this.span)
    ) {
      this.forget(this.frames.shift());
    }
  }

  /**
   * Beyond either end it gives the frame at that end. Between two frames that are more than
   * `longestBlend` ticks apart it gives the earlier, since a blend would be a pose that never was.
   */
  at(tick: number, longestBlend: number): Moment | undefined {
    const next = this.frames.findIndex((frame) => frame.tick >= tick);
    if (next < 0) return this.newest;
    const later = this.frames[next];
    if (next === 0 || later.tick === tick) return later;
    const earlier = this.frames[next - 1];
    return later.tick - earlier.tick > longestBlend ? earlier : between(earlier, later, tick);
  }

  copy(): Tape {
    const copy = new Tape(this.span);
    copy.frames = [...this.frames];
    copy.bytes = this.bytes;
    return copy;
  }

  private forget(frame: Moment | undefined): void {
    if (frame) this.bytes -= bytesOf(frame);
  }
}

function bytesOf(frame: Moment): number {
  let bytes = 0;
  for (const { local } of frame.figures.values()) {
    bytes += FIGURE_BYTES + local.byteLength;
  }
  return bytes;
}

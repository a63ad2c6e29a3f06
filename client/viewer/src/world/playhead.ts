/** How far the picture runs behind the stream, so that a late frame makes no stutter. */
const DELAY_SECONDS = 0.08;
/** The time constant with which the picture closes on where it should be. */
const CATCH_UP_SECONDS = 0.5;
/** Further behind than this, it jumps. */
const JUMP_SECONDS = 0.25;

/** Turns the uneven arrival of frames into an even run of fractional ticks. Times are seconds. */
export class Playhead {
  private newestTick = 0;
  private arrival = 0;
  private tick = -Infinity;
  private lastRead = 0;

  arrived(tick: number, now: number): void {
    this.newestTick = tick;
    this.arrival = now;
  }

  /** The tick to show, which is never after the newest. `pace` is in ticks a second. */
  read(now: number, pace: number): number {
    const elapsed = Math.max(0, now - this.lastRead);
    this.lastRead = now;
    const wanted = this.newestTick + (now - this.arrival - DELAY_SECONDS) * pace;
    const coasted = this.tick + elapsed * pace;
    const eased =
      wanted - coasted > JUMP_SECONDS * pace
        ? wanted
        : coasted + (wanted - coasted) * Math.min(1, elapsed / CATCH_UP_SECONDS);
    this.tick = Math.min(Math.max(this.tick, eased), this.newestTick);
    return this.tick;
  }
}

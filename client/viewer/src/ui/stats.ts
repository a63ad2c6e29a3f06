import type { Traffic } from '../world/feed.js';
import type { Session } from '../world/session.js';
import { byId, setText } from './dom.js';

const NONE = '–';

/** The figures in the top bar. Rates are over the time since the last update. */
export class Stats {
  private last: (Traffic & { session: Session; ms: number }) | undefined;

  update(session: Session | undefined): void {
    const now = session && { ...session.feed.traffic, session, ms: performance.now() };
    const last = this.last?.session === session ? this.last : undefined;
    this.last = now;
    const [bytes, poses] = now && last ? [now.bytes - last.bytes, now.poses - last.poses] : [0, 0];
    const roundTrip = session?.feed.roundTripMs;
    show('stat-actors', session && actorsOf(session));
    show('stat-tick', session && milliseconds(1000 * session.world.tickWorkSeconds));
    show('stat-latency', roundTrip === undefined ? undefined : milliseconds(roundTrip));
    show('stat-stream', now && last && `${(bytes / (now.ms - last.ms)).toFixed(1)} kB/s`);
    show('stat-pose', poses === 0 ? undefined : `${Math.round(bytes / poses)} B`);
  }
}

function actorsOf({ world, shown, crowded }: Session): string {
  const all = world.actorCount.toLocaleString('en');
  return crowded && shown ? `${shown.figures.size.toLocaleString('en')} of ${all}` : all;
}

function milliseconds(ms: number): string {
  return `${ms.toFixed(ms < 1 ? 2 : ms < 10 ? 1 : 0)} ms`;
}

function show(id: string, text: string | undefined): void {
  setText(byId(id, HTMLElement), text ?? NONE);
}

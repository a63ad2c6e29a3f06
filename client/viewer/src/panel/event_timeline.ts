import { type Event, EventKind } from '../../generated/posed/v1/event_pb.js';
import { shorten, svg } from '../ui/dom.js';
import type { LoggedEvent } from '../world/event_log.js';

export const TIMELINE_SECONDS = 5;
const WIDTH = 300;
const LABEL_WIDTH = 100;
const LABEL_LETTERS = 15;
const LANE_HEIGHT = 16;
const MOST_LANES = 10;

type Style = 'state' | 'window' | 'marker' | 'ending';

/** A marker has no length. */
interface Span {
  label: string;
  style: Style;
  from: number;
  to: number;
  detail: string;
}

/** The last seconds up to the tick `now`: a lane for each state, window and marker. */
export function eventTimeline(
  events: readonly LoggedEvent[],
  now: number,
  tickRate: number,
): SVGElement | undefined {
  const start = now - TIMELINE_SECONDS * tickRate;
  const spans = spansOf(
    events.filter(({ tick }) => tick <= now),
    now,
  ).filter(({ to }) => to >= start);
  if (spans.length === 0) return undefined;
  const laneOf = ({ style, label }: Span): string => `${style} ${label}`;
  const lanes = [...new Set(spans.map(laneOf))].slice(-MOST_LANES).sort();
  const xOf = (tick: number): number =>
    LABEL_WIDTH + ((WIDTH - LABEL_WIDTH - 3) * (Math.max(tick, start) - start)) / (now - start);
  return svg(
    'svg',
    { class: 'timeline', viewBox: `0 0 ${WIDTH} ${lanes.length * LANE_HEIGHT}` },
    ...lanes.map((lane, index) => {
      const own = spans.filter((span) => laneOf(span) === lane);
      const y = (index + 0.5) * LANE_HEIGHT;
      return svg(
        'g',
        { class: `lane ${own[0].style}-lane` },
        svg('text', { x: 0, y }, shorten(own[0].label, LABEL_LETTERS)),
        svg('line', { x1: LABEL_WIDTH, x2: WIDTH, y1: y, y2: y }),
        ...own.map(({ from, to, detail }) =>
          svg(
            'rect',
            {
              x: xOf(from),
              y: y - 5,
              width: Math.max(3, xOf(to) - xOf(from)),
              height: 10,
              rx: 1.5,
            },
            svg('title', {}, detail),
          ),
        ),
      );
    }),
  );
}

/** Pairs each opening with its close. One whose opening was not seen reaches back without end. */
function spansOf(events: readonly LoggedEvent[], now: number): Span[] {
  const spans: Span[] = [];
  const open = new Map<string, Span>();
  for (const { tick, handle, what } of events) {
    const style = styleOf(what.kind);
    if (!style) continue;
    const label = labelOf(what);
    const detail = `${label}, of ${what.clip || what.machine}, on tick ${tick}`;
    const span = { label, style, from: tick, to: tick, detail };
    const key = JSON.stringify(
      style === 'state' ? [what.layer, what.machine, what.state] : [handle, what.clip, what.index],
    );
    if (what.kind === EventKind.STATE_ENTERED || what.kind === EventKind.WINDOW_OPENED) {
      span.to = now;
      open.set(key, span);
    } else if (what.kind === EventKind.STATE_LEFT || what.kind === EventKind.WINDOW_CLOSED) {
      const opened = open.get(key);
      if (opened) {
        opened.to = tick;
        open.delete(key);
        continue;
      }
      span.from = -Infinity;
    }
    spans.push(span);
  }
  return spans;
}

function styleOf(kind: EventKind): Style | undefined {
  switch (kind) {
    case EventKind.STATE_ENTERED:
    case EventKind.STATE_LEFT:
      return 'state';
    case EventKind.WINDOW_OPENED:
    case EventKind.WINDOW_CLOSED:
      return 'window';
    case EventKind.MARKER:
      return 'marker';
    case EventKind.UNSPECIFIED:
      return undefined;
    default:
      return 'ending';
  }
}

function labelOf({ kind, state, payload }: Event): string {
  if (state) return state;
  return `${payload?.kind.value ?? EventKind[kind].toLowerCase().replaceAll('_', ' ')}`;
}

import type { ActorState } from '../../generated/posed/v1/actor_pb.js';
import type { Slot } from '../../generated/posed/v1/stack_state_pb.js';
import { html } from '../ui/dom.js';

/** Lighter clips are left out. */
const LEAST_WEIGHT = 0.005;

interface Row {
  slot: string;
  clip: string;
  time: number;
  weight: number;
}

/** A row for each clip that has a part in the pose, from the bottom of the stack up. */
export function clipRows(state: ActorState): HTMLElement[] {
  const base = inSlot('base', state.base, 1);
  const mixer = state.mixer?.playbacks.map(({ clip, position, weight }) => ({
    slot: 'mixer',
    clip,
    time: position?.time ?? 0,
    weight,
  }));
  const rows = [
    ...(state.base?.playing ? base : [...(mixer ?? []), ...base]),
    ...inSlot('one-shot', state.oneShot, 1),
    ...state.layers.flatMap(({ name, slot, weight }) => inSlot(name, slot, weight)),
  ].filter(({ weight }) => weight >= LEAST_WEIGHT);
  return rows.length > 0
    ? rows.map(drawRow)
    : [html('p', { class: 'quiet' }, 'Nothing is playing.')];
}

/** What a matching actor has found, or nothing for any other. */
export function matchingRows({ matching }: ActorState): HTMLElement[] {
  if (!matching?.active) return [];
  const feet = matching.feet.map(
    ({ name, planted, locked }) => `${name} ${locked ? 'locked' : planted ? 'down' : 'up'}`,
  );
  return [
    ['Set', `${matching.motionSet}, ${matching.frameCount.toLocaleString('en')} frames`],
    ['Cost', matching.cost.toFixed(2)],
    ['Switches', `${matching.switches} in ${matching.searches} searches`],
    ['Feet', feet.join(', ') || 'none'],
  ].map(([label, value]) =>
    html('div', { class: 'row' }, html('span', {}, label), html('span', { class: 'value' }, value)),
  );
}

function inSlot(name: string, slot: Slot | undefined, slotWeight: number): Row[] {
  return (slot?.clips ?? []).map(({ clip, position, weight }) => ({
    slot: name,
    clip,
    time: position?.time ?? 0,
    weight: weight * slotWeight,
  }));
}

function drawRow({ slot, clip, time, weight }: Row): HTMLElement {
  const row = html(
    'div',
    { class: 'clip' },
    html('span', { class: 'name', title: clip }, clip),
    html('span', { class: 'slot' }, slot),
    html('span', { class: 'value' }, `${time.toFixed(2)} s`),
    html('span', { class: 'value' }, `${Math.round(100 * weight)}%`),
  );
  row.style.setProperty('--weight', `${100 * Math.min(weight, 1)}%`);
  return row;
}

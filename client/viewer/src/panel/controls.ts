// The inputs with which the selected actor is driven.

import type { ActorState } from '../../generated/posed/v1/actor_pb.js';
import type { ClipInfo } from '../../generated/posed/v1/clip_pb.js';
import {
  type Graph,
  type ParameterInfo,
  ParameterType,
} from '../../generated/posed/v1/graph_pb.js';
import { type Action, playLooping } from '../rpc/worlds.js';
import { button, html } from '../ui/dom.js';

export type Act = (...actions: Action[]) => void;

export interface Control {
  readonly element: HTMLElement;
  update(state: ActorState): void;
}

const CLIP_FADE_SECONDS = 0.2;
/** After an edit, readings that were on their way must not put the old value back. */
const EDIT_HOLD_MS = 500;

export function triggerButtons(graph: Graph, act: Act): HTMLElement[] {
  return graph.parameters
    .filter(({ type }) => type === ParameterType.TRIGGER)
    .map(({ name }) =>
      button(name, () => act({ case: 'trigger', value: { name } }), { class: 'trigger' }),
    );
}

export function parameterControls(graph: Graph, act: Act): Control[] {
  return graph.parameters
    .filter(({ type }) => type !== ParameterType.TRIGGER)
    .map((parameter) =>
      parameter.type === ParameterType.BOOL ? flag(parameter, act) : number(parameter, graph, act),
    );
}

export function clipChooser(clips: readonly ClipInfo[], act: Act): Control {
  const select = html(
    'select',
    { 'aria-label': 'Clip' },
    ...clips.map(({ name, duration }) =>
      html('option', { value: name }, `${name} (${duration.toFixed(1)} s)`),
    ),
  );
  const editing = watchEdits(select);
  select.addEventListener('change', () => act(playLooping(select.value, CLIP_FADE_SECONDS)));
  return {
    element: select,
    update({ mixer }) {
      const playing = mixer?.playbacks.find(({ stopping }) => !stopping)?.clip ?? '';
      if (!editing() && select.value !== playing) select.value = playing;
    },
  };
}

function flag({ name }: ParameterInfo, act: Act): Control {
  const box = html('input', { type: 'checkbox' });
  const editing = watchEdits(box);
  box.addEventListener('change', () =>
    act({ case: 'setParameter', value: { name, value: { case: 'flag', value: box.checked } } }),
  );
  return {
    element: html('label', { class: 'parameter' }, html('span', { title: name }, name), box),
    update(state) {
      if (!editing()) box.checked = valueOf(state, name) === true;
    },
  };
}

function number(parameter: ParameterInfo, graph: Graph, act: Act): Control {
  const { name } = parameter;
  const whole = parameter.type === ParameterType.INT;
  const [min, max] = rangeOf(parameter, graph);
  const step = whole ? 1 : 'any';
  const slider = html('input', { type: 'range', min, max, step, 'aria-label': `${name} slider` });
  const field = html('input', { type: 'number', step, 'aria-label': name });
  const element = html(
    'div',
    { class: 'parameter' },
    html('span', { title: name }, name),
    slider,
    field,
  );
  const editing = watchEdits(element);
  const show = (value: number): void => {
    slider.valueAsNumber = value;
    field.value = `${Number(value.toFixed(2))}`;
  };
  const send = (value: number): void => {
    if (!Number.isFinite(value)) return;
    show(value);
    act({ case: 'setParameter', value: { name, value: { case: 'number', value } } });
  };
  slider.addEventListener('input', () => send(slider.valueAsNumber));
  field.addEventListener('change', () => send(field.valueAsNumber));
  return {
    element,
    update(state) {
      if (!editing() && document.activeElement !== field) show(Number(valueOf(state, name) ?? 0));
    },
  };
}

/** A graph gives no ranges, so a slider spans the blend samples and the conditions that read it. */
function rangeOf({ name, initial, type }: ParameterInfo, graph: Graph): [number, number] {
  const samples = graph.blendSpaces.flatMap(({ parameters, samples }) =>
    parameters.includes(name) ? samples.map(({ at }) => at[parameters.indexOf(name)]) : [],
  );
  const thresholds = graph.machines
    .flatMap(({ transitions }) => transitions.flatMap(({ conditions }) => conditions))
    .map((condition) => condition.split(' '))
    .filter((words) => words.length === 3 && words[0] === name)
    .map((words) => Number(words[2]));
  const around = thresholds.flatMap((value) => [value - 1, value + 1]);
  const known = samples.length > 0 ? [...samples, ...thresholds] : around;
  const fallback = type === ParameterType.INT ? [0, 10] : [0, 1];
  const values = [...new Set([initial, ...(known.length > 0 ? known : fallback)])];
  return [Math.min(...values), Math.max(...values)];
}

function valueOf(state: ActorState, name: string): number | boolean | undefined {
  return state.parameters.find((parameter) => parameter.name === name)?.value.value;
}

function watchEdits(element: HTMLElement): () => boolean {
  let last = -Infinity;
  element.addEventListener('input', () => (last = performance.now()));
  return () => performance.now() - last < EDIT_HOLD_MS;
}

// Wires the page's fixed inputs to whoever wants them.

import { FIRST_LAYERS, type Layer, LAYER_LABELS } from '../scene/layers.js';
import { byId, fill, html } from './dom.js';

/** A press that moves further, in pixels, is a drag of the camera. */
const CLICK_SLACK = 4;

export function onClick(canvas: HTMLElement, listener: (x: number, y: number) => void): void {
  let press: PointerEvent | undefined;
  canvas.addEventListener('pointerdown', (event) => (press = event));
  canvas.addEventListener('pointerup', ({ button, clientX: x, clientY: y }) => {
    if (button !== 0 || !press) return;
    if (Math.hypot(x - press.clientX, y - press.clientY) <= CLICK_SLACK) listener(x, y);
  });
}

/** Files that are dropped anywhere on the page, or chosen with its button. */
export function onFiles(listener: (files: File[]) => void): void {
  const chooser = byId('files', HTMLInputElement);
  const veil = byId('drop', HTMLElement);
  const offer = (files: FileList | null | undefined): void => {
    if (files?.length) listener([...files]);
  };
  byId('open', HTMLButtonElement).addEventListener('click', () => chooser.click());
  chooser.addEventListener('change', () => {
    offer(chooser.files);
    chooser.value = '';
  });
  addEventListener('dragover', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    veil.hidden = false;
  });
  veil.addEventListener('dragleave', () => (veil.hidden = true));
  addEventListener('drop', (event) => {
    event.preventDefault();
    veil.hidden = true;
    offer(event.dataTransfer?.files);
  });
}

export function onLayers(listener: (layer: Layer, shown: boolean) => void): void {
  const toggles = (Object.keys(LAYER_LABELS) as Layer[]).map((layer) => {
    const box = html('input', { type: 'checkbox' });
    box.checked = FIRST_LAYERS.includes(layer);
    box.addEventListener('change', () => listener(layer, box.checked));
    return html('label', { class: layer }, box, LAYER_LABELS[layer]);
  });
  fill(byId('layers', HTMLElement), ...toggles);
}

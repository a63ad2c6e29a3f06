import { type ActorState, RootMotionMode } from '../../generated/posed/v1/actor_pb.js';
import type { GetAssetResponse } from '../../generated/posed/v1/asset_service_pb.js';
import type { MachineState } from '../../generated/posed/v1/stack_state_pb.js';
import { steeringHint } from '../control/steering.js';
import { button, type Child, fill, html, setText } from '../ui/dom.js';
import type { LoggedEvent } from '../world/event_log.js';
import type { Reading } from '../world/readings.js';
import { clipRows, matchingRows } from './clips_view.js';
import {
  type Act,
  clipChooser,
  type Control,
  parameterControls,
  triggerButtons,
} from './controls.js';
import { eventTimeline, TIMELINE_SECONDS } from './event_timeline.js';
import { MachineView } from './machine_view.js';

/** The moment that a panel describes. */
export interface PanelMoment {
  readonly tick: number;
  readonly tickRate: number;
  readonly reading: Reading | undefined;
  readonly events: readonly LoggedEvent[];
  /** A replay takes no commands. */
  readonly readOnly: boolean;
}

/** All about one actor, and the controls that drive it. */
export class ActorPanel {
  readonly element: HTMLElement;
  private readonly controls: Control[] = [];
  private readonly machineViews = new Map<string, MachineView>();
  private readonly asOf = html('span', { class: 'value' });
  private readonly machines = html('div');
  private readonly matching = html('div');
  private readonly clips = html('div', { class: 'clips' });
  private readonly timeline = html('div');
  private readonly hint = html('p', { class: 'quiet' });
  private readonly matchButton: HTMLButtonElement;
  private readonly inputs: HTMLFieldSetElement;
  private state: ActorState | undefined;

  constructor(
    readonly actor: bigint,
    readonly asset: GetAssetResponse,
    private readonly act: Act,
    close: () => void,
  ) {
    this.matchButton = button('', () => this.toggleMatching());
    this.inputs = html('fieldset', {}, ...this.makeInputs());
    this.element = html(
      'div',
      {},
      html(
        'header',
        {},
        html('h2', {}, `Actor ${actor}`),
        html('span', { class: 'asset' }, asset.asset?.name),
        this.asOf,
        button('×', close, { 'aria-label': 'Close', class: 'close' }),
      ),
      section('State', this.machines),
      section('Motion matching', this.matching),
      section('Drive it', this.inputs),
      section('Clips', this.clips),
      section(`Events of the last ${TIMELINE_SECONDS} s`, this.timeline),
    );
  }

  update({ tick, tickRate, reading, events, readOnly }: PanelMoment): void {
    this.inputs.disabled = readOnly;
    fill(
      this.timeline,
      eventTimeline(events, tick, tickRate) ?? html('p', { class: 'quiet' }, 'None.'),
    );
    if (!reading) return;
    setText(this.asOf, `tick ${reading.tick}`);
    if (reading.state === this.state) return;
    const state = (this.state = reading.state);
    this.showMachines(state);
    fill(this.matching, ...matchingRows(state));
    fill(this.clips, ...clipRows(state));
    for (const control of this.controls) control.update(state);
    setText(this.matchButton, state.matching?.active ? 'Stop matching' : 'Start matching');
    const hint = steeringHint({ state, graph: this.asset.graph }) ?? '';
    setText(this.hint, readOnly ? 'A replay takes no commands.' : hint);
  }

  private makeInputs(): Child[] {
    const { graph, clips } = this.asset;
    if (graph?.base?.kind.case === undefined && clips.length > 0) {
      this.controls.push(clipChooser(clips, this.act));
    }
    if (graph) this.controls.push(...parameterControls(graph, this.act));
    const buttons = graph ? triggerButtons(graph, this.act) : [];
    if (graph?.motionSets.length) buttons.push(this.matchButton);
    return [
      buttons.length > 0 && html('div', { class: 'buttons' }, ...buttons),
      ...this.controls.map(({ element }) => element),
      this.hint,
    ];
  }

  private toggleMatching(): void {
    if (this.state?.matching?.active) return this.act({ case: 'stopMatching', value: {} });
    this.act(
      { case: 'setRootMotion', value: { mode: RootMotionMode.APPLIED } },
      { case: 'startMatching', value: {} },
    );
  }

  private showMachines({ base, layers }: ActorState): void {
    const views = [
      this.viewOf('base', base?.machine),
      ...layers.map(({ name, slot }) => this.viewOf(`layer ${name}`, slot?.machine)),
    ].filter((view) => view !== undefined);
    const { children } = this.machines;
    if (views.length !== children.length || views.some((view, index) => view !== children[index])) {
      fill(this.machines, ...views);
    }
  }

  private viewOf(slot: string, state: MachineState | undefined): HTMLElement | undefined {
    const machine = this.asset.graph?.machines.find(({ name }) => name === state?.name);
    if (!machine || !state) return undefined;
    const key = JSON.stringify([slot, machine.name]);
    const view = this.machineViews.get(key) ?? new MachineView(machine, slot);
    this.machineViews.set(key, view);
    view.update(state);
    return view.element;
  }
}

/** The style sheet hides it while its body is empty. */
function section(title: string, body: HTMLElement): HTMLElement {
  return html('section', { 'aria-label': title }, html('h3', {}, title), body);
}

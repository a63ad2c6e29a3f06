import type { MachineInfo } from '../../generated/posed/v1/graph_pb.js';
import type { MachineState } from '../../generated/posed/v1/stack_state_pb.js';
import { html, setText, shorten, svg } from '../ui/dom.js';
import { ANY, type Edge, layOut, type Node, NODE_HEIGHT } from './machine_layout.js';

const WIDTH = 300;
/** A larger machine would be a tangle, and only its live state is named. */
const MOST_STATES = 64;
/** With more, those that the live state cannot take are faint. */
const DENSE_EDGES = 10;
/** How far an edge bows to its right, which parts it from the one that comes back. */
const BOW = 9;
const ARROW = 6;

type Point = [x: number, y: number];

/** A drawing of one state machine, in which the live state and transition are lit. */
export class MachineView {
  readonly element: HTMLElement;
  private readonly status = html('span', { class: 'value' });
  private readonly nodes = new Map<Node, SVGElement>();
  private readonly edges = new Map<Edge, SVGElement>();

  /** `slot` names what runs it: the base or a layer. */
  constructor(machine: MachineInfo, slot: string) {
    const drawable = !machine.omitted && machine.states.length <= MOST_STATES;
    this.element = html(
      'figure',
      { class: 'machine', 'aria-label': `Machine ${machine.name}` },
      html(
        'figcaption',
        { class: 'row' },
        html('span', {}, `${slot}: ${machine.name}`),
        this.status,
      ),
      drawable && this.draw(machine),
    );
  }

  update({ state, timeInState, transition }: MachineState): void {
    setText(this.status, `${state} · ${timeInState.toFixed(1)} s`);
    for (const [{ path }, element] of this.nodes) {
      element.classList.toggle('live', path === state);
      element.classList.toggle('leaving', path !== state && path === transition?.fromState);
    }
    for (const [{ from, to }, element] of this.edges) {
      const live = from.path === transition?.fromState && to.path === transition.toState;
      element.classList.toggle('live', live);
      element.classList.toggle('open', from.path === state || from.path === ANY);
    }
  }

  private draw(machine: MachineInfo): SVGElement {
    const { nodes, edges, height } = layOut(machine, WIDTH);
    for (const edge of edges) this.edges.set(edge, drawEdge(edge));
    for (const node of nodes) this.nodes.set(node, drawNode(node));
    return svg(
      'svg',
      { viewBox: `0 0 ${WIDTH} ${height}`, class: edges.length > DENSE_EDGES ? 'dense' : '' },
      ...this.edges.values(),
      ...this.nodes.values(),
    );
  }
}

function drawNode({ path, x, y, width, letters }: Node): SVGElement {
  return svg(
    'g',
    { class: path === ANY ? 'state any' : 'state' },
    svg('title', {}, path),
    svg('rect', { x: x - width / 2, y: y - NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: 7 }),
    svg('text', { x, y }, shorten(path, letters)),
  );
}

function drawEdge({ from, to, reasons }: Edge): SVGElement {
  const heading = Math.atan2(to.y - from.y, to.x - from.x);
  const bend = along([(from.x + to.x) / 2, (from.y + to.y) / 2], heading + Math.PI / 2, BOW);
  const [start, tip] = [rimTowards(from, bend), rimTowards(to, bend)];
  const back = Math.atan2(bend[1] - tip[1], bend[0] - tip[0]);
  const head = [tip, along(tip, back + 0.45, ARROW), along(tip, back - 0.45, ARROW)];
  return svg(
    'g',
    { class: 'transition' },
    svg('title', {}, `${from.path} → ${to.path}: ${reasons.join('; or ')}`),
    svg('path', { d: `M${start.join()} Q${bend.join()} ${tip.join()}` }),
    svg('polygon', { points: head.join(' ') }),
  );
}

function along([x, y]: Point, angle: number, distance: number): Point {
  return [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
}

/** Where the line from a node's middle to a point leaves its box. */
function rimTowards(node: Node, [x, y]: Point): Point {
  const [dx, dy] = [x - node.x, y - node.y];
  const share = Math.min((node.width / 2 + 1) / Math.abs(dx), (NODE_HEIGHT / 2 + 1) / Math.abs(dy));
  return [node.x + share * dx, node.y + share * dy];
}

import type { MachineInfo } from '../../generated/posed/v1/graph_pb.js';

export const NODE_HEIGHT = 24;
const ROW_PITCH = 52;
const MARGIN = 6;
const NODE_GAP = 10;
const LETTER_WIDTH = 6.8;
const NODE_PADDING = 18;
const LONGEST_LABEL = 18;

export interface Node {
  /** A state's path, or ANY. */
  readonly path: string;
  /** Its middle. */
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly letters: number;
}

export interface Edge {
  readonly from: Node;
  readonly to: Node;
  /** When each transition between the two fires, in words. */
  readonly reasons: string[];
}

export interface Layout {
  readonly nodes: Node[];
  readonly edges: Edge[];
  readonly height: number;
}

/** Where a transition from any state starts. No state may have this name. */
export const ANY = 'any';

interface Link {
  from: string;
  to: string;
  reason: string;
}

/** Puts a machine's innermost states in rows, by how many transitions they are from its start. */
export function layOut(machine: MachineInfo, width: number): Layout {
  const links = linksOf(machine);
  const rows = ranksOf(machine, links).flatMap((rank) => wrap(rank, width));
  const nodes = rows.flatMap((row, index) =>
    spread(row, width, MARGIN + NODE_HEIGHT / 2 + index * ROW_PITCH),
  );
  const byPath = new Map(nodes.map((node) => [node.path, node]));
  const edges = new Map<string, Edge>();
  for (const link of links) {
    const [from, to] = [byPath.get(link.from), byPath.get(link.to)];
    if (!from || !to || from === to) continue;
    const key = JSON.stringify([link.from, link.to]);
    edges.set(key, { from, to, reasons: [...(edges.get(key)?.reasons ?? []), link.reason] });
  }
  const height = 2 * MARGIN + NODE_HEIGHT + (rows.length - 1) * ROW_PITCH;
  return { nodes, edges: [...edges.values()], height };
}

/** A transition out of a nested machine becomes one out of each of its states. */
function linksOf(machine: MachineInfo): Link[] {
  const leaves = leavesOf(machine);
  return machine.transitions.flatMap(({ fromState, scope, toState, conditions, exitTime }) => {
    const source = fromState ?? scope;
    const path = source === undefined ? undefined : machine.states[source].path;
    const starts =
      path === undefined ? [ANY] : leaves.filter((leaf) => `${leaf}/`.startsWith(`${path}/`));
    const timing = exitTime === undefined ? [] : [`after ${Math.round(100 * exitTime)}%`];
    const reason = [...conditions, ...timing].join(', ') || 'at once';
    return starts.map((from) => ({ from, to: machine.states[toState].path, reason }));
  });
}

function leavesOf(machine: MachineInfo): string[] {
  return machine.states.filter((state) => state.defaultState === undefined).map(({ path }) => path);
}

function ranksOf(machine: MachineInfo, links: Link[]): string[][] {
  const leaves = leavesOf(machine);
  const start = machine.states[machine.defaultState].path;
  const any = links.some(({ from }) => from === ANY) ? [ANY] : [];
  // A layer's machine is often only off and on, which takes no more than a row.
  const ranks = [[...new Set([start, ...(leaves.length <= 2 ? leaves : []), ...any])]];
  const placed = new Set(ranks[0]);
  while (leaves.some((leaf) => !placed.has(leaf))) {
    const above = ranks[ranks.length - 1];
    const reached = above.flatMap((path) =>
      links.filter(({ from }) => from === path).map(({ to }) => to),
    );
    const fresh = [...new Set(reached)].filter((path) => !placed.has(path));
    const rank = fresh.length > 0 ? fresh : leaves.filter((leaf) => !placed.has(leaf));
    for (const path of rank) placed.add(path);
    ranks.push(rank);
  }
  return ranks;
}

function lettersOf(path: string): number {
  return Math.min([...path].length, LONGEST_LABEL);
}

function widthOf(path: string): number {
  return NODE_PADDING + LETTER_WIDTH * lettersOf(path);
}

function wrap(rank: string[], width: number): string[][] {
  const rows: string[][] = [];
  let used = Infinity;
  for (const path of rank) {
    if (used + widthOf(path) + NODE_GAP > width) {
      rows.push([]);
      used = 0;
    }
    rows[rows.length - 1].push(path);
    used += widthOf(path) + NODE_GAP;
  }
  return rows;
}

function spread(row: string[], width: number, y: number): Node[] {
  const gap = (width - row.reduce((sum, path) => sum + widthOf(path), 0)) / row.length;
  let left = gap / 2;
  return row.map((path) => {
    const node = {
      path,
      x: left + widthOf(path) / 2,
      y,
      width: widthOf(path),
      letters: lettersOf(path),
    };
    left += node.width + gap;
    return node;
  });
}

import type { QueryResult } from '../../generated/posed/v1/query_pb.js';
import { Space } from '../../generated/posed/v1/types_pb.js';
import { WorldService } from '../../generated/posed/v1/world_service_pb.js';
import { toQuaternion, toVector } from '../geometry.js';
import { Code } from '../rpc/bridge.js';
import type { Client } from '../rpc/client.js';
import type { Figure, Moment } from './moment.js';

// A call takes 1,024 queries, and gives 2 MB of answers.
const QUERIES_IN_A_CALL = 1024;
const POSE_BYTES_IN_A_CALL = 1 << 20;

/**
 * Reads from the daemon's history how these actors were posed at a tick. Those that were not alive
 * then are left out. Gives nothing if the history no longer reaches so far.
 */
export async function rewind(
  client: Client,
  world: string,
  tick: number,
  actors: Iterable<Figure>,
): Promise<Moment | undefined> {
  const replies = await Promise.all(
    inCalls(actors).map((ids) =>
      client.call(WorldService.method.rewind, {
        world,
        queries: ids.map((actor) => ({
          tick,
          kind: { case: 'pose' as const, value: { actor, spaces: [Space.LOCAL] } },
        })),
      }),
    ),
  );
  const figures = new Map<bigint, Figure>();
  for (const answer of replies.flatMap((reply) => reply.answers)) {
    if (answer.code !== Code.ok && answer.code !== Code.notFound) return undefined;
    const figure = toFigure(answer);
    if (figure) figures.set(figure.id, figure);
  }
  return { tick, figures };
}

function inCalls(actors: Iterable<Figure>): bigint[][] {
  const calls: bigint[][] = [];
  let ids: bigint[] = [];
  let bytes = Infinity;
  for (const { id, local } of actors) {
    if (bytes > POSE_BYTES_IN_A_CALL || ids.length === QUERIES_IN_A_CALL) {
      ids = [];
      bytes = 0;
      calls.push(ids);
    }
    ids.push(id);
    bytes += local.byteLength;
  }
  return calls;
}

function toFigure({ actor, pose }: QueryResult): Figure | undefined {
  if (!actor || !pose) return undefined;
  return {
    id: actor.id,
    generation: actor.generation,
    asset: { name: actor.asset, version: actor.assetVersion },
    teleports: 0,
    position: toVector(actor.placement?.position),
    rotation: toQuaternion(actor.placement?.rotation),
    scale: actor.placement?.scale ?? 1,
    local: Float32Array.from(pose.local),
  };
}

import type { MessageInitShape } from '@bufbuild/protobuf';

import { type CommandSchema, Outcome } from '../../generated/posed/v1/command_pb.js';
import { Loop } from '../../generated/posed/v1/types_pb.js';
import { type World, WorldService } from '../../generated/posed/v1/world_service_pb.js';
import type { Client } from './client.js';

export type Action = NonNullable<MessageInitShape<typeof CommandSchema>['action']>;

export async function listWorlds(client: Client): Promise<World[]> {
  const worlds: World[] = [];
  let token = '';
  do {
    const page = await client.call(WorldService.method.listWorlds, { page: { token } });
    worlds.push(...page.worlds);
    token = page.nextPageToken;
  } while (token !== '');
  return worlds;
}

/** Gives one actor a batch of commands. Throws the reason of the first that is not carried out. */
export async function command(
  client: Client,
  world: string,
  actor: bigint,
  actions: Action[],
): Promise<void> {
  const commands = actions.map((action) => ({ actor, action }));
  const { results } = await client.call(WorldService.method.apply, { world, batch: { commands } });
  const refused = results.find((result) => result.outcome !== Outcome.DONE);
  if (refused) throw new Error(refused.message);
}

export function playLooping(clip: string, fade: number): Action {
  return { case: 'switchTo', value: { clip, loop: Loop.REPEAT, fade } };
}

// Turns files from the user into a world to look at.

import type { MessageInitShape } from '@bufbuild/protobuf';
import { MathUtils, Vector3 } from 'three';

import { RootMotionMode } from '../../generated/posed/v1/actor_pb.js';
import {
  AssetService,
  type UploadAssetRequestSchema,
} from '../../generated/posed/v1/asset_service_pb.js';
import type { ClipInfo } from '../../generated/posed/v1/clip_pb.js';
import {
  RecordingService,
  type RestoreWorldRequestSchema,
} from '../../generated/posed/v1/recording_service_pb.js';
import { WorldService } from '../../generated/posed/v1/world_service_pb.js';
import { Code, hasCode } from '../rpc/bridge.js';
import type { Client } from '../rpc/client.js';
import { command, playLooping } from '../rpc/worlds.js';
import { extentOf } from '../scene/rig.js';

const CHUNK_BYTES = 512 << 10;
const RECORDING_MAGIC = 'PSDR';
/** Which of several files is the one to import, by preference. */
const MAIN_FILES = [/\.ya?ml$/i, /\.(gltf|glb)$/i, /\.bvh$/i];
const HISTORY_SECONDS = 10;
/** Metres. A figure outside these is taken to be in another unit. */
const PLAUSIBLE_SIZE = { least: 0.2, most: 8 };
const HUMAN_SIZE = { least: 0.8, usual: 1.7, most: 2.5 };

export interface Opened {
  readonly world: string;
  /** What the user should know of how it was read. */
  readonly notes: string[];
}

/** A recording becomes a replay. Anything else becomes an asset, with one actor in a new world. */
export async function openFiles(client: Client, files: File[]): Promise<Opened> {
  const main =
    MAIN_FILES.flatMap((pattern) => files.filter(({ name }) => pattern.test(name))).at(0) ??
    files[0];
  const stem = main.name.replace(/\.[^.]*$/, '');
  if ((await main.slice(0, RECORDING_MAGIC.length).text()) === RECORDING_MAGIC) {
    return replay(client, stem, main);
  }
  const name = nameOf('dropped', stem);
  const { warnings } = await client.upload(
    AssetService.method.uploadAsset,
    assetParts(name, main, files),
  );
  return { world: name, notes: [...(await exhibit(client, name)), ...warnings] };
}

/** Replays as much of a stored world's past as the daemon has kept. */
export async function openPast(client: Client, world: string): Promise<Opened> {
  const parts = await client.download(RecordingService.method.saveRecording, { world });
  return replay(client, world, new Blob(parts.map(({ data }) => data.slice())));
}

/** The prefix keeps the page from replacing anything that it did not make. */
function nameOf(prefix: string, stem: string): string {
  return `${prefix}-${stem.replace(/[^\w.-]+/g, '_').slice(0, 100)}`;
}

async function* chunksOf(blob: Blob): AsyncGenerator<Uint8Array> {
  // An empty file is sent too, so that the daemon can say that it is empty.
  for (let start = 0; start === 0 || start < blob.size; start += CHUNK_BYTES) {
    yield new Uint8Array(await blob.slice(start, start + CHUNK_BYTES).arrayBuffer());
  }
}

async function* assetParts(
  name: string,
  main: File,
  files: File[],
): AsyncGenerator<MessageInitShape<typeof UploadAssetRequestSchema>> {
  yield { name, mainFile: main.name };
  for (const file of files) {
    for await (const data of chunksOf(file)) yield { file: file.name, data };
  }
}

async function* recordingParts(
  name: string,
  recording: Blob,
): AsyncGenerator<MessageInitShape<typeof RestoreWorldRequestSchema>> {
  yield { options: { name, replay: true, replace: true } };
  for await (const data of chunksOf(recording)) yield { data };
}

async function replay(client: Client, stem: string, recording: Blob): Promise<Opened> {
  const world = nameOf('replay', stem);
  const { warnings } = await client.upload(
    RecordingService.method.restoreWorld,
    recordingParts(world, recording),
  );
  return { world, notes: warnings };
}

/** Makes a world of the asset's name, in which one actor plays its graph, or else a clip. */
async function exhibit(client: Client, name: string): Promise<string[]> {
  const { clips, graph } = await client.call(AssetService.method.getAsset, { name });
  const clip = firstToPlay(clips);
  const scale = clip ? scaleFor(await sizeOf(client, name, clip)) : 1;
  const runsItself = graph?.base?.kind.case !== undefined;
  const rootMotion = runsItself ? RootMotionMode.APPLIED : RootMotionMode.OFF;

  await client.call(WorldService.method.deleteWorld, { name }).catch((error: unknown) => {
    if (!hasCode(error, Code.notFound)) throw error;
  });
  await client.call(WorldService.method.createWorld, {
    name,
    ephemeral: true,
    historySeconds: HISTORY_SECONDS,
  });
  await command(client, name, 1n, [
    { case: 'spawn', value: { asset: name, placement: { scale }, rootMotion } },
    ...(clip && !runsItself ? [playLooping(clip.name, 0)] : []),
  ]);
  return [
    ...(clip ? [] : ['It has no clips, so this is its rest pose.']),
    ...(scale === 1
      ? []
      : [`It does not seem to be in metres, so the actor is scaled by ${scale}.`]),
  ];
}

/** A walk shows a character best. Libraries often start with a T-pose, or a death. */
function firstToPlay(clips: ClipInfo[]): ClipInfo | undefined {
  const moving = clips.filter(({ additive, duration }) => !additive && duration > 0);
  const named = [/^walk(ing)?(_loop)?$/i, /walk/i, /idle/i].flatMap((pattern) =>
    moving.filter(({ name }) => pattern.test(name)),
  );
  return named.at(0) ?? moving.at(0) ?? clips.at(0);
}

/** The longest side of the box around a clip's first pose. */
async function sizeOf(client: Client, asset: string, clip: ClipInfo): Promise<number> {
  const { pose } = await client.call(AssetService.method.sampleClip, {
    asset,
    clip: clip.name,
    at: { case: 'frame', value: 0 },
  });
  const model = pose?.model ?? [];
  const joints = Array.from({ length: model.length / 12 }, (_, joint) =>
    new Vector3().fromArray(model, 12 * joint + 9),
  );
  return extentOf(joints);
}

/** BVH has no unit. Centimetres, inches and millimetres are tried before a mere fit. */
function scaleFor(size: number): number {
  if (size === 0 || (size >= PLAUSIBLE_SIZE.least && size <= PLAUSIBLE_SIZE.most)) return 1;
  const unit = [0.01, 0.0254, 0.001].find(
    (metres) => size * metres >= HUMAN_SIZE.least && size * metres <= HUMAN_SIZE.most,
  );
  return unit ?? Number(MathUtils.clamp(HUMAN_SIZE.usual / size, 1e-6, 1e6).toPrecision(2));
}

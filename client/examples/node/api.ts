// Loads the daemon's services from its protos, and types as much of them as the example uses.

import { fileURLToPath } from 'node:url';

import {
  type Client, type ClientDuplexStream, credentials, makeClientConstructor, type ServiceDefinition,
} from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import type { PoseMessage } from '@posed/decoder';

export interface Event {
  kind: string;
  state: string;
  payload: { text?: string } | null;
}

export interface StreamFrame extends PoseMessage {
  tick: string;
  more: boolean;
  /** In columns: the i-th event is `kinds[kind[i]]`. */
  events: { kinds: Event[]; kind: number[] } | null;
}

interface ApplyResponse {
  results: { message: string }[];
}

export interface WorldService extends Client {
  Apply(request: object, done: (error: Error | null, reply: ApplyResponse) => void): void;
}

export interface StreamService extends Client {
  Subscribe(): ClientDuplexStream<object, { frame?: StreamFrame }>;
}

const protos = loadSync(['posed/v1/world_service.proto', 'posed/v1/stream_service.proto'], {
  // An installed Posed has them in share/posed/proto.
  includeDirs: [fileURLToPath(new URL('../../../proto', import.meta.url))],
  longs: String,
  enums: String,
  defaults: true,
});

export function connect<Service extends Client>(name: string, address: string): Service {
  const Stub = makeClientConstructor(protos[`posed.v1.${name}`] as ServiceDefinition, name);
  return new Stub(address, credentials.createInsecure()) as Client as Service;
}

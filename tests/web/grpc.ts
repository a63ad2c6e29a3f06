// Calls a daemon over gRPC, with messages as plain objects: camelCase keys, enums by name, and
// 64-bit numbers as decimal strings.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';

import { Client, type ClientDuplexStream, credentials } from '@grpc/grpc-js';
import { loadSync, type MethodDefinition } from '@grpc/proto-loader';

import { root } from './daemon.js';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- The protos are read at run time.
export type Message = any;

const protos = readdirSync(join(root, 'proto/posed/v1')).map((name) => `posed/v1/${name}`);
const definitions = loadSync(protos, {
  includeDirs: [join(root, 'proto')], longs: String, enums: String, defaults: true, oneofs: true,
});

/** No two services have a method of one name. */
function method(name: string): MethodDefinition<Message, Message> {
  for (const [key, service] of Object.entries(definitions)) {
    if (key.endsWith('Service') && name in service) return (service as Message)[name];
  }
  throw new Error(`no service has a method ${name}`);
}

export class Rpc {
  private readonly client: Client;

  constructor(address: string) {
    this.client = new Client(address, credentials.createInsecure(), {
      'grpc.enable_http_proxy': 0,
      'grpc.max_receive_message_length': -1,
    });
  }

  /** A unary call, such as `call('GetPose', {world, actor})`. */
  call(name: string, request: Message = {}): Promise<Message> {
    const { path, requestSerialize, responseDeserialize } = method(name);
    return new Promise((done, fail) => {
      this.client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request,
        (error, reply) => (error ? fail(error) : done(reply)));
    });
  }

  /** Any streaming call. End it after the request, if only one is to be sent. */
  stream(name: string): ClientDuplexStream<Message, Message> {
    const { path, requestSerialize, responseDeserialize } = method(name);
    return this.client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize);
  }

  close(): void {
    this.client.close();
  }
}

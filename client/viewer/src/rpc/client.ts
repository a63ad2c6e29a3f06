import {
  create,
  type DescMessage,
  type DescMethod,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from '@bufbuild/protobuf';

import type { Bridge, Call, RpcError } from './bridge.js';

type Method<Kind, In extends DescMessage, Out extends DescMessage> = Pick<
  DescMethod,
  'name' | 'parent'
> & { methodKind: Kind; input: In; output: Out };

export interface StreamListener<Out extends DescMessage> {
  /** `bytes` is the size of the message on the wire. */
  message(response: MessageShape<Out>, bytes: number): void;
  end(error?: RpcError): void;
}

export interface Stream<In extends DescMessage> {
  send(request: MessageInitShape<In>): void;
  cancel(): void;
}

/** Typed calls of each streaming kind, for any method of the generated services. */
export class Client {
  constructor(private readonly bridge: Bridge) {}

  get connected(): boolean {
    return this.bridge.connected;
  }

  async call<In extends DescMessage, Out extends DescMessage>(
    method: Method<'unary', In, Out>,
    request: MessageInitShape<In>,
  ): Promise<MessageShape<Out>> {
    return single(await this.gather(method, encode(method.input, request)).responses);
  }

  download<In extends DescMessage, Out extends DescMessage>(
    method: Method<'server_streaming', In, Out>,
    request: MessageInitShape<In>,
  ): Promise<MessageShape<Out>[]> {
    return this.gather(method, encode(method.input, request)).responses;
  }

  async upload<In extends DescMessage, Out extends DescMessage>(
    method: Method<'client_streaming', In, Out>,
    requests: AsyncIterable<MessageInitShape<In>>,
  ): Promise<MessageShape<Out>> {
    const { call, responses } = this.gather(method);
    const refusal = new AbortController();
    responses.catch(() => {
      refusal.abort();
    });
    try {
      for await (const request of requests) {
        if (refusal.signal.aborted) break;
        call.send(encode(method.input, request));
        await this.bridge.drained();
      }
    } catch (error) {
      call.cancel();
      throw error;
    }
    call.finish();
    return single(await responses);
  }

  open<In extends DescMessage, Out extends DescMessage>(
    method: Method<'bidi_streaming', In, Out>,
    listener: StreamListener<Out>,
  ): Stream<In> {
    const call = this.bridge.start(pathOf(method), {
      message: (bytes) => {
        listener.message(fromBinary(method.output, bytes), bytes.length);
      },
      end: (error) => {
        listener.end(error);
      },
    });
    return {
      send: (request) => {
        call.send(encode(method.input, request));
      },
      cancel: () => {
        call.cancel();
      },
    };
  }

  private gather<Out extends DescMessage>(
    method: Method<string, DescMessage, Out>,
    only?: Uint8Array,
  ): { call: Call; responses: Promise<MessageShape<Out>[]> } {
    const received: Uint8Array[] = [];
    let settle: (error?: RpcError) => void;
    const ended = new Promise<RpcError | undefined>((resolve) => {
      settle = resolve;
    });
    const call = this.bridge.start(
      pathOf(method),
      {
        message: (bytes) => received.push(bytes),
        end: (error) => {
          settle(error);
        },
      },
      only,
    );
    const responses = ended.then((error) => {
      if (error) throw error;
      return received.map((bytes) => fromBinary(method.output, bytes));
    });
    return { call, responses };
  }
}

function pathOf(method: Pick<DescMethod, 'name' | 'parent'>): string {
  return `/${method.parent.typeName}/${method.name}`;
}

function encode<In extends DescMessage>(schema: In, request: MessageInitShape<In>): Uint8Array {
  return toBinary(schema, create(schema, request));
}

function single<T>([response]: T[]): T {
  if (response === undefined) throw new Error('the daemon ended a call without a reply');
  return response;
}

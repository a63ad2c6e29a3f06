import { create, fromBinary, type MessageInitShape, toBinary } from '@bufbuild/protobuf';

import { BridgeRequestSchema, BridgeResponseSchema } from '../../generated/posed/v1/bridge_pb.js';

/** The gRPC status codes that the viewer tells apart. */
export const Code = {
  ok: 0,
  notFound: 5,
  aborted: 10,
  outOfRange: 11,
  unavailable: 14,
  unauthenticated: 16,
} as const;

export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: number): boolean {
  return error instanceof RpcError && error.code === code;
}

export interface CallListener {
  message(bytes: Uint8Array): void;
  /** Comes once, with no error if the status was OK. It never comes after `cancel`. */
  end(error?: RpcError): void;
}

export interface Call {
  send(bytes: Uint8Array): void;
  finish(): void;
  cancel(): void;
}

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
const DRAINED_BYTES = 1 << 20;
const DRAIN_POLL_MS = 10;

/** Carries calls over one WebSocket, as bridge.proto describes, and reopens it if it is lost. */
export class Bridge {
  private socket: WebSocket | undefined;
  private readonly listeners = new Map<number, CallListener>();
  private nextCall = 1;
  private retryMs = FIRST_RETRY_MS;

  constructor(
    private readonly url: string,
    private readonly onChange: (connected: boolean) => void,
  ) {
    this.connect();
  }

  get connected(): boolean {
    return this.socket !== undefined;
  }

  /** Starts a call. With `only`, that is its single request. */
  start(method: string, listener: CallListener, only?: Uint8Array): Call {
    const call = this.nextCall++;
    const write = (parts: MessageInitShape<typeof BridgeRequestSchema>): void => {
      // A socket that is closing takes nothing, and will soon end every call.
      if (!this.listeners.has(call) || this.socket?.readyState !== WebSocket.OPEN) return;
      const request = create(BridgeRequestSchema, parts);
      request.call = call;
      this.socket.send(toBinary(BridgeRequestSchema, request));
    };
    this.listeners.set(call, listener);
    if (!this.connected)
      queueMicrotask(() => {
        this.end(call, disconnected());
      });
    write(only ? { method, message: only, finish: true } : { method });
    return {
      send: (message) => {
        write({ message });
      },
      finish: () => {
        write({ finish: true });
      },
      cancel: () => {
        write({ cancel: true });
        this.listeners.delete(call);
      },
    };
  }

  /** Waits until little is left to send, so that an upload does not hold up other calls. */
  async drained(): Promise<void> {
    while ((this.socket?.bufferedAmount ?? 0) > DRAINED_BYTES) {
      await new Promise((resolve) => setTimeout(resolve, DRAIN_POLL_MS));
    }
  }

  private connect(): void {
    const socket = new WebSocket(this.url, 'posed.v1');
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => {
      this.socket = socket;
      this.retryMs = FIRST_RETRY_MS;
      this.onChange(true);
    };
    socket.onmessage = (event: MessageEvent<ArrayBuffer>) => {
      this.receive(new Uint8Array(event.data));
    };
    socket.onclose = () => {
      this.socket = undefined;
      for (const call of [...this.listeners.keys()]) this.end(call, disconnected());
      this.onChange(false);
      setTimeout(() => {
        this.connect();
      }, this.retryMs);
      this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
    };
  }

  private receive(bytes: Uint8Array): void {
    const { call, what } = fromBinary(BridgeResponseSchema, bytes);
    if (what.case === 'message') {
      this.listeners.get(call)?.message(what.value);
    } else if (what.case === 'end') {
      const { code, message } = what.value;
      const reason = message || `the daemon ended a call with gRPC status ${code}`;
      this.end(call, code === Code.ok ? undefined : new RpcError(code, reason));
    }
  }

  private end(call: number, error?: RpcError): void {
    const listener = this.listeners.get(call);
    this.listeners.delete(call);
    listener?.end(error);
  }
}

function disconnected(): RpcError {
  return new RpcError(Code.unavailable, 'the connection to the daemon is lost');
}

// Runs real daemons for the tests in this folder.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** The folder of posed and posectl. */
export const bin = resolve(process.env.POSED_BIN || join(root, 'build/release/bin'));

/** The folder of real assets, if there is one. */
export const corpus = process.env.POSED_CORPUS ? resolve(process.env.POSED_CORPUS) : undefined;

/** The options of a test that reads real assets. */
export const needsCorpus = { skip: corpus === undefined && 'POSED_CORPUS is not set' };

const START_MILLISECONDS = 120_000;

export interface Daemon {
  /** Where it serves gRPC, as HOST:PORT. */
  readonly address: string;
  /** The viewer's URL, if it was given --http. */
  readonly viewer: string | undefined;
  /** All that it has logged so far. */
  log(): string;
  /** Resolves once it has exited, which it may have done already. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Resolves once the daemon is ready. It takes a free port unless `flags` has --listen. */
export async function startDaemon(flags: readonly string[] = []): Promise<Daemon> {
  const listen = flags.includes('--listen') ? [] : ['--listen', '127.0.0.1:0'];
  const child = spawn(join(bin, 'posed'), [...listen, ...flags], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const kill = (): boolean => child.kill('SIGKILL');
  process.once('exit', kill);
  const closed = once(child, 'close').finally(() => process.off('exit', kill));

  let log = '';
  const timer = setTimeout(kill, START_MILLISECONDS);
  const address = await new Promise<string>((ready, fail) => {
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      log += text;
      const match = /listening on (\S+:\d+)\s/.exec(log);
      if (match) ready(match[1]);
    });
    closed.then(() => fail(new Error(`posed ended before it was listening:\n${log}`)), fail);
  }).finally(() => clearTimeout(timer));

  return {
    address,
    viewer: /viewer on (http:\S+)/.exec(log)?.[1],
    log: () => log,
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      await closed;
    },
  };
}

// Runs each example as docs/client-library.md says to, against `posed --demo`.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { before, describe, it } from 'node:test';
import { promisify } from 'node:util';

import { bin, root, startDaemon } from './daemon.js';
import { Rpc } from './grpc.js';

const scratch = mkdtempSync(join(tmpdir(), 'posed-examples-'));
process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));

const protos = readdirSync(join(root, 'proto/posed/v1'));

async function run(program: string, ...args: string[]): Promise<string> {
  const env = { ...process.env, PYTHONPATH: scratch, no_proxy: '127.0.0.1' };
  return (await promisify(execFile)(program, args, { cwd: root, env, timeout: 600_000 })).stdout;
}

/** `command` lacks only the address. */
function behavesAsAnExample(...[program, ...args]: string[]): void {
  it('walks, jumps and leaves, and fails once the daemon is gone', async (t) => {
    const daemon = await startDaemon(['--demo', '--threads', '1']);
    const rpc = new Rpc(daemon.address);
    t.after(() => (rpc.close(), daemon.stop()));
    const crowd = async (): Promise<number> =>
      (await rpc.call('GetWorld', { name: 'demo' })).world.actorCount;
    const atFirst = await crowd();

    const output = await run(program, ...args, daemon.address);
    const lines = output.trimEnd().split('\n').map((line) => {
      const match = /^tick \d+: (.+), head at (\S+) (\S+) (\S+)$/.exec(line);
      assert.ok(match, line);
      const [x, y, z] = match.slice(2).map(Number);
      return { text: match[1], x, y, z };
    });
    assert.match(lines.map((line) => line.text).join(),
      /(footstep_(left|right),){3}.*entered jump,.*left jump/);
    // It starts at the origin facing +Z, is as tall as a person, and takes steps of over 30 cm.
    for (const { x, y } of lines) assert.ok(Math.abs(x) < 0.3 && y > 1 && y < 2.5, output);
    assert.ok(lines.at(-1)!.z > 0.6, output);
    assert.equal(await crowd(), atFirst);

    await daemon.stop();
    await assert.rejects(run(program, ...args, daemon.address),
      { code: 1, stderr: /connect|reach/i });
  });
}

describe('the Python example', () => {
  before(async () => {
    const plugin = (await run('sh', '-c', 'command -v grpc_python_plugin')).trim();
    await run('protoc', '-I', 'proto', `--python_out=${scratch}`, `--grpc_out=${scratch}`,
      `--plugin=protoc-gen-grpc=${plugin}`, ...protos.map((name) => `posed/v1/${name}`));
  });

  // Debian's packages are for its own Python, which need not be the first on the PATH.
  behavesAsAnExample('/usr/bin/python3', 'client/examples/python/walk_and_jump.py');
});

describe('the Node example', () => {
  behavesAsAnExample('npm', 'start', '--silent', '-w', 'client/examples/node', '--');
});

describe('the C++ example, built against an installed Posed', () => {
  const prefix = join(scratch, 'prefix'), build = join(scratch, 'build');

  before(async () => {
    // A package must still work after it is moved.
    await run('cmake', '--install', dirname(bin), '--prefix', join(scratch, 'staging'));
    renameSync(join(scratch, 'staging'), prefix);
    await run('cmake', '-S', 'client/examples/cpp', '-B', build, '-G', 'Ninja',
      `-DCMAKE_PREFIX_PATH=${prefix}`);
    await run('cmake', '--build', build);
  });

  behavesAsAnExample(join(build, 'walk_and_jump'));

  it('has the programs, the protos and any viewer beside it', async () => {
    for (const program of ['posed', 'posectl']) {
      assert.equal(await run(join(prefix, 'bin', program), '--version'),
        await run(join(bin, program), '--version'));
    }
    assert.deepEqual(readdirSync(join(prefix, 'share/posed/proto/posed/v1')), protos);
    const page = 'share/posed/viewer/index.html';
    assert.equal(existsSync(join(prefix, page)), existsSync(join(dirname(bin), page)));
  });

  it("has the client's headers and all that they include, and none of the engine's", async () => {
    const include = join(prefix, 'include');
    assert.deepEqual(readdirSync(include), ['posed']);
    const headers = readdirSync(join(root, 'client/lib/include/posed/client'));
    await run('c++', '-std=c++20', '-M', '-I', include, '-x', 'c++',
      ...headers.map((name) => join(include, 'posed/client', name)));
  });
});

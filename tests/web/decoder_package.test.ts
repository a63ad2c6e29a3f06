import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { it } from 'node:test';

import { root } from './daemon.js';

const PROGRAM = `
import { Decoder } from '@posed/decoder';
const tick: bigint | undefined = new Decoder().push({ poses: Uint8Array.of(1, 9, 0, 0, 0) })?.tick;
console.log(String(tick));
`;

it('the packed decoder installs alone, with its types, and runs in plain Node', (t) => {
  const project = mkdtempSync(join(tmpdir(), 'posed-decoder-'));
  t.after(() => rmSync(project, { recursive: true }));
  const run = (cwd: string, program: string, ...args: string[]): string =>
    execFileSync(program, args, { cwd, encoding: 'utf8' });

  run(root, 'npm', 'pack', '--silent', '-w', 'client/decoder', '--pack-destination', project);
  const [tarball] = readdirSync(project);
  writeFileSync(join(project, 'package.json'), '{"type": "module"}');
  writeFileSync(join(project, 'main.ts'), PROGRAM);
  run(project, 'npm', 'install', '--silent', '--offline', '--no-audit', `./${tarball}`);
  run(project, join(root, 'node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', 'main.ts');

  assert.equal(run(project, process.execPath, 'main.js'), '9\n');
  assert.deepEqual(readdirSync(join(project, 'node_modules/@posed/decoder')),
    ['LICENSE', 'README.md', 'dist', 'package.json']);
});

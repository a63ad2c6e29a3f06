// Bundles the viewer into a folder that needs nothing else: node build.js [OUTDIR]

import path from 'node:path';
import { fileURLToPath } from 'node:url';

import { build } from 'esbuild';

const here = fileURLToPath(new URL('.', import.meta.url));
// npm runs this in its own folder, and says where it was called from.
const calledFrom = process.env.INIT_CWD ?? process.cwd();

await build({
  absWorkingDir: here,
  entryPoints: [
    { in: 'src/main.ts', out: 'viewer' },
    { in: 'style/viewer.css', out: 'viewer' },
    { in: 'index.html', out: 'index' },
    { in: 'icon.svg', out: 'icon' },
  ],
  outdir: path.resolve(calledFrom, process.argv[2] ?? path.join(here, 'dist')),
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  logLevel: 'warning',
});

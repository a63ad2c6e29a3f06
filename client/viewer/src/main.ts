import { App } from './app.js';
import { probeOf } from './probe.js';
import { signInFromAddress } from './rpc/sign_in.js';
import { messageOf, Notices } from './ui/notices.js';

const notices = new Notices();

function signIn(): void {
  signInFromAddress().catch((error: unknown) => notices.complain(error));
}
addEventListener('hashchange', signIn);
signIn();

try {
  const socket = new URL('rpc', location.href);
  socket.protocol = location.protocol === 'https:' ? 'wss:' : 'ws:';
  const app = new App(socket.href, notices);
  window.posed = probeOf(app);
  app.run();
} catch (error) {
  notices.setEmptiness({
    title: 'The viewer cannot start',
    advice: `It needs a browser with WebGL 2. ${messageOf(error)}`,
  });
}

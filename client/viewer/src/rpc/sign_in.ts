// The page's token is in a cookie that it cannot read. The daemon's /session sets and checks it.

const UNAUTHORIZED = 401;

/** Moves a token from after the `#` of the page's address to the cookie, and starts afresh. */
export async function signInFromAddress(): Promise<void> {
  const parts = new URLSearchParams(location.hash.slice(1));
  const token = parts.get('token');
  if (token === null) return;
  parts.delete('token');
  history.replaceState(null, '', `#${parts}`);
  if (!/^[\w.-]+$/.test(token)) throw new Error('what the address gives as a token is not one');
  const headers = { Authorization: `Bearer ${token}` };
  const reply = await fetch('session', { method: 'POST', headers });
  if (!reply.ok) throw new Error(await reply.text());
  location.reload();
}

/** Why the daemon refuses the page's token, if it does. A WebSocket that fails does not tell. */
export async function tokenTrouble(): Promise<string | undefined> {
  try {
    const reply = await fetch('session');
    return reply.status === UNAUTHORIZED ? (await reply.text()).trim() : undefined;
  } catch {
    return undefined;
  }
}

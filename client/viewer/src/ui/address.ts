/** What the page shows. It is kept after the `#` of its address, so that it can be linked to. */
export interface Address {
  readonly world?: string;
  readonly actor?: bigint;
}

export function readAddress(): Address {
  const parts = new URLSearchParams(location.hash.slice(1));
  const actor = parts.get('actor') ?? '';
  return {
    world: parts.get('world') ?? undefined,
    actor: /^[1-9]\d{0,19}$/.test(actor) && BigInt(actor) < 2n ** 64n ? BigInt(actor) : undefined,
  };
}

export function writeAddress(world: string, actor: bigint | undefined): void {
  const parts = new URLSearchParams({ world, ...(actor !== undefined && { actor: `${actor}` }) });
  if (location.hash !== `#${parts}`) history.replaceState(null, '', `#${parts}`);
}

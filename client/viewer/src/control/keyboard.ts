import type { Stick } from './steering.js';

/** Keys are named by their place, so that W A S D lie together on any layout. */
export class Keyboard {
  private readonly held = new Set<string>();

  constructor(shortcuts: Record<string, () => void>) {
    addEventListener('keydown', (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || belongsToTarget(event)) return;
      this.held.add(event.code);
      if (!(event.code in shortcuts)) return;
      event.preventDefault();
      if (!event.repeat) shortcuts[event.code]();
    });
    addEventListener('keyup', (event) => this.held.delete(event.code));
    addEventListener('blur', () => this.held.clear());
  }

  /** Nothing while the keys ask for no movement. */
  stick(): Stick | undefined {
    const axis = (plus: string, minus: string): number =>
      Number(this.held.has(plus)) - Number(this.held.has(minus));
    const [ahead, left, turn] = [axis('KeyW', 'KeyS'), axis('KeyA', 'KeyD'), axis('KeyQ', 'KeyE')];
    const run = this.held.has('ShiftLeft') || this.held.has('ShiftRight');
    return ahead || left || turn ? { ahead, left, turn, run } : undefined;
  }
}

function belongsToTarget({ target, code }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  return target.matches(
    code === 'Space' ? 'select, button, [type=checkbox]' : 'select, [type=number]',
  );
}

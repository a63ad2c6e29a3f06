import type { Session } from '../world/session.js';
import { byId, setText } from './dom.js';

/** The bar that pauses and scrubs, through a world's recent past or through a recording. */
export class Transport {
  private readonly bar = byId('transport', HTMLFieldSetElement);
  private readonly pause = byId('pause', HTMLButtonElement);
  private readonly slider = byId('scrub', HTMLInputElement);
  private readonly speed = byId('speed', HTMLSelectElement);
  private readonly review = byId('review', HTMLButtonElement);
  private readonly position = byId('position', HTMLElement);
  private readonly mode = byId('mode', HTMLElement);
  private session: Session | undefined;
  private dragging = false;

  constructor(onReview: (world: string) => void) {
    this.pause.addEventListener('click', () => this.togglePause());
    this.slider.addEventListener('input', () => this.session?.seek(this.slider.valueAsNumber));
    this.slider.addEventListener('pointerdown', () => {
      this.dragging = true;
      this.session?.setPaused(true);
    });
    for (const type of ['pointerup', 'pointercancel'])
      addEventListener(type, () => (this.dragging = false));
    this.speed.addEventListener('change', () => this.session?.setSpeed(Number(this.speed.value)));
    this.review.addEventListener('click', () => this.session && onReview(this.session.world.name));
  }

  togglePause(): void {
    this.session?.setPaused(!this.session.paused);
  }

  update(session: Session | undefined): void {
    this.session = session;
    this.bar.disabled = !session?.shown;
    const replay = session?.world.replay;
    this.speed.hidden = !replay;
    this.review.hidden = !session?.world.stored;
    setText(this.pause, session?.paused ? 'Play' : 'Pause');
    setText(this.position, session?.shown ? `tick ${Math.floor(session.shown.tick)}` : '');
    setText(this.mode, session?.shown ? modeOf(session) : '');
    this.bar.classList.toggle('paused', session?.paused ?? true);
    if (replay && document.activeElement !== this.speed) this.speed.value = `${replay.speed}`;
    if (!session || this.dragging) return;
    const { first, last, tick } = session.reach();
    this.slider.min = `${first}`;
    this.slider.max = `${last}`;
    this.slider.valueAsNumber = tick;
  }
}

function modeOf(session: Session): string {
  const { replay, stepped, tickRate } = session.world;
  const { first, last, tick } = session.reach();
  const seconds = (ticks: number): string => (ticks / tickRate).toFixed(1);
  if (replay) return `replay, ${seconds(tick - first)} of ${seconds(last - first)} s`;
  if (session.holding) return `paused, ${seconds(last - tick)} of ${seconds(last - first)} s back`;
  return stepped ? 'live, stepped' : 'live';
}

import { byId, fill, html, setText } from './dom.js';

const TOAST_MS = 5000;
const ERROR_TOAST_MS = 12000;
const MOST_TOASTS = 4;

/** Why there is nothing to see, and what to do about it. */
export interface Emptiness {
  readonly title: string;
  readonly advice: string;
  readonly command?: string;
}

/** All that the page says over the picture. */
export class Notices {
  private readonly banner = byId('banner', HTMLElement);
  private readonly empty = byId('empty', HTMLElement);
  private readonly toasts = byId('toasts', HTMLElement);
  private readonly shot = byId('shot', HTMLElement);
  private emptiness = '';

  /** For as long as something is wrong. An empty text takes it down. */
  setBanner(text: string): void {
    setText(this.banner, text);
  }

  setShot(text: string): void {
    setText(this.shot, text);
  }

  setEmptiness(why: Emptiness | undefined): void {
    const key = JSON.stringify(why ?? '');
    if (key === this.emptiness) return;
    this.emptiness = key;
    if (!why) return fill(this.empty);
    const { title, advice, command } = why;
    fill(
      this.empty,
      html('h2', {}, title),
      html('p', {}, advice),
      command && html('code', {}, command),
    );
  }

  /** Returns what takes it down early. */
  say(text: string, ms = TOAST_MS, kind = 'note'): () => void {
    for (const other of [...this.toasts.children]) {
      if (other.textContent === text) other.remove();
    }
    const toast = html('p', { class: kind }, text);
    const dismiss = (): void => toast.remove();
    toast.addEventListener('click', dismiss);
    if (Number.isFinite(ms)) setTimeout(dismiss, ms);
    this.toasts.append(toast);
    if (this.toasts.children.length > MOST_TOASTS) this.toasts.firstElementChild?.remove();
    return dismiss;
  }

  complain(error: unknown): void {
    this.say(messageOf(error), ERROR_TOAST_MS, 'error');
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

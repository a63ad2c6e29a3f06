import { byId, fill, html } from './dom.js';

/** The list of worlds in the top bar. */
export class WorldMenu {
  private readonly select = byId('worlds', HTMLSelectElement);

  constructor(onChoose: (world: string) => void) {
    this.select.addEventListener('change', () => {
      onChoose(this.select.value);
      // Or the keys that steer would go on choosing worlds.
      this.select.blur();
    });
  }

  update(worlds: string[], chosen: string | undefined): void {
    const { select } = this;
    // Replacing the options would close the list under the user's hand.
    if (worlds.join() !== [...select.options].map(({ value }) => value).join()) {
      fill(select, ...worlds.map((world) => html('option', { value: world }, world)));
    }
    select.disabled = worlds.length === 0;
    if (select.value !== (chosen ?? '')) select.value = chosen ?? '';
  }
}

import type { Vector3 } from 'three';

import type { Action } from '../rpc/worlds.js';
import { Steering, type Stick, type Subject } from './steering.js';

const AT_REST: Stick = { ahead: 0, left: 0, turn: 0, run: false };
/** A longer wait between pictures does not make for a larger turn. */
const LONGEST_STEP_SECONDS = 0.1;

interface Drive {
  subject: Subject;
  /** Parameters and intents hold, so they need no repeating. */
  lastSent?: string;
  readonly steering: Steering;
  readonly send: (actions: Action[]) => void;
}

/** Steers whoever is selected while keys are down, and stops it when they come up or it is not. */
export class Driver {
  private drive: Drive | undefined;

  /** `connect` gives the way to command an actor of the world that is then shown. */
  constructor(private readonly connect: (actor: bigint) => (actions: Action[]) => void) {}

  update(
    subject: Subject | undefined,
    stick: Stick | undefined,
    view: Vector3,
    seconds: number,
  ): void {
    if (this.drive && (!stick || subject?.figure.id !== this.drive.subject.figure.id)) {
      this.send(this.drive, AT_REST, view, 0);
      this.drive = undefined;
    }
    if (!subject || !stick) return;
    this.drive ??= {
      subject,
      steering: new Steering(subject),
      send: this.connect(subject.figure.id),
    };
    this.drive.subject = subject;
    this.send(this.drive, stick, view, Math.min(seconds, LONGEST_STEP_SECONDS));
  }

  private send(drive: Drive, stick: Stick, view: Vector3, seconds: number): void {
    const actions = drive.steering.actions(drive.subject, stick, view, seconds);
    const sent = JSON.stringify(actions);
    if (actions.length > 0 && sent !== drive.lastSent) drive.send(actions);
    drive.lastSent = sent;
  }
}

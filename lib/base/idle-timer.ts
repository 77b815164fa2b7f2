import { setTimeout } from 'node:timers';

const IDLE_MILLISECONDS = 2000;

/** Runs a clean-up once there has been no activity for a while. It keeps neither Node nor its owner alive. */
export class IdleTimer {
  #running = false;
  #touched = false;

  /** `cleanUp` returns whether it should be tried again. */
  constructor(private readonly cleanUp: () => boolean) {}

  touch(): void {
    this.#touched = this.#running;
    if (this.#running) return;
    this.#running = true;
    setTimeout(IdleTimer.#expire, IDLE_MILLISECONDS, new WeakRef(this)).unref();
  }

  static readonly #expire = (reference: WeakRef<IdleTimer>): void => {
    const timer = reference.deref();
    if (!timer) return;
    timer.#running = false;
    if (timer.#touched || timer.cleanUp()) timer.touch();
  };
}

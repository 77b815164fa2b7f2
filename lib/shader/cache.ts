/** Results by key, up to a total size; the least recently used go first. A failure is not kept. */
export class ResultCache<T> {
  readonly #entries = new Map<string, { result: Promise<T>; size: number }>();
  #size = 0;

  constructor(
    private readonly capacity: number,
    private readonly sizeOf: (value: T) => number,
  ) {}

  get(key: string, make: () => Promise<T>): Promise<T> {
    const known = this.#entries.get(key);
    const entry = known ?? { result: make(), size: 0 };
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    if (known) return known.result;
    entry.result.then(
      (value) => {
        if (this.#entries.get(key) !== entry) return;
        entry.size = key.length + this.sizeOf(value);
        this.#size += entry.size;
        this.#trim();
      },
      () => {
        if (this.#entries.get(key) === entry) this.#entries.delete(key);
      },
    );
    return entry.result;
  }

  #trim(): void {
    for (const [key, { size }] of this.#entries) {
      if (this.#size <= this.capacity) return;
      this.#entries.delete(key);
      this.#size -= size;
    }
  }
}

type Values = ArrayLike<number>;

const list = (values: Values): string => `[${Array.from(values).join(', ')}]`;

/** The pixels that are past the tolerance: how many, where, and the worst. */
export class Differences {
  count = 0;
  #left = Infinity;
  #top = Infinity;
  #right = 0;
  #bottom = 0;
  #worst = { x: 0, y: 0, amount: -1 };

  add(x: number, y: number, amount: number): void {
    this.count++;
    if (x < this.#left) this.#left = x;
    if (x > this.#right) this.#right = x;
    if (y < this.#top) this.#top = y;
    if (y > this.#bottom) this.#bottom = y;
    if (amount > this.#worst.amount) this.#worst = { x, y, amount };
  }

  /** `colorsAt` gives a pixel's actual and expected colour. */
  describeWorst(colorsAt: (x: number, y: number) => [Values, Values]): string {
    const { x, y, amount } = this.#worst;
    const [actual, wanted] = colorsAt(x, y);
    return `(${x}, ${y}) is ${list(actual)}, expected ${list(wanted)}: off by ${Number(amount.toPrecision(6))}`;
  }

  describeExtent(total: number, how: string, allowed: number): string {
    const box = `x ${this.#left} to ${this.#right}, y ${this.#top} to ${this.#bottom}`;
    return `${this.count} of ${total} pixels differ ${how} (${allowed} allowed), within ${box}`;
  }
}

/** A vector clock: for each actor, the last of its times that is known to be in the past. */
export class Clock {
  readonly #times: number[] = [];

  at(actor: number): number {
    return this.#times[actor] ?? 0;
  }

  tick(actor: number): void {
    while (this.#times.length <= actor) this.#times.push(0);
    this.#times[actor] = this.at(actor) + 1;
  }

  join(other: Clock | undefined): this {
    if (!other) return this;
    const times = other.#times;
    for (let actor = 0; actor < times.length; actor++) this.#times[actor] = Math.max(this.at(actor), other.at(actor));
    return this;
  }
}

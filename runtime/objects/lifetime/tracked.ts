import type { PyAny } from "../object";

const SLACK = 1024;

/** The collector's objects, in the order in which they were tracked. Each header knows its place, so nothing is hashed. */
export class TrackedObjects {
  size = 0;
  #places: (PyAny | undefined)[] = [];

  has(object: PyAny): boolean {
    return object.header.trackedAt >= 0;
  }

  add(object: PyAny): void {
    const { header } = object;
    if (header.trackedAt >= 0) return;
    if (this.#places.length > 2 * this.size + SLACK) this.reorder(this.toArray());
    header.trackedAt = this.#places.push(object) - 1;
    this.size++;
  }

  delete(object: PyAny): void {
    const { header } = object;
    if (header.trackedAt < 0) return;
    this.#places[header.trackedAt] = undefined;
    header.trackedAt = -1;
    this.size--;
  }

  toArray(): PyAny[] {
    return this.#places.filter((object) => object !== undefined);
  }

  /** Takes the same objects, in their new order. */
  reorder(objects: PyAny[]): void {
    this.#places = objects;
    for (const [place, object] of objects.entries()) object.header.trackedAt = place;
  }
}

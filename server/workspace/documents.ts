import { isFile, readText, statOf } from "./disk";
import { isInside, isOnDisk } from "./paths";
import { InputError } from "./problems";

/** The current text of every file: an unsaved buffer if there is one, else what is on disk. */
export class Documents {
  readonly buffers: Map<string, string>;
  readonly #saved = new Map<string, { readonly stamp: string; readonly text: string }>();

  constructor(buffers: Iterable<readonly [string, string]> = []) {
    this.buffers = new Map(buffers);
  }

  exists(path: string): boolean {
    return this.buffers.has(path) || (isOnDisk(path) && isFile(path));
  }

  hasRead(path: string): boolean {
    return this.#saved.has(path);
  }

  hasReadIn(folder: string): boolean {
    return [...this.#saved.keys(), ...this.buffers.keys()].some((path) => path !== folder && isInside(folder, path));
  }

  /** Throws an `InputError` that gives the cause. */
  read(path: string): string {
    const buffer = this.buffers.get(path);
    if (buffer !== undefined) return buffer;
    if (!isOnDisk(path)) throw new InputError("it is not open");
    const stats = statOf(path);
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
    const saved = this.#saved.get(path);
    if (saved?.stamp === stamp) return saved.text;
    this.#saved.delete(path);
    const { text } = readText(path);
    this.#saved.set(path, { stamp, text });
    return text;
  }

  tryRead(path: string): string | undefined {
    try {
      return this.read(path);
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }
}

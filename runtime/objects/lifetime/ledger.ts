import type { StackEntry } from "../../machine/contract";

/** The references to one object that the user's C has taken and not given back. It explains a fault; it never proves one. */
export class Ledger {
  readonly taken: (StackEntry | undefined)[] = [];
  /** Where C first gave up a reference that it was not seen to take. */
  overdrawn: { readonly at: StackEntry; readonly how: "released" | "returned" } | undefined;
  /** Where C last returned a reference that another function took, as a getter does that forgets to take its own. */
  handedOver: { readonly at: StackEntry; readonly taker: string } | undefined;

  take(at: StackEntry | undefined): void {
    this.taken.push(at);
  }

  giveBack(how: "released" | "returned", where: () => StackEntry | undefined): void {
    if (this.taken.length > 0) {
      const taker = this.taken.pop();
      const at = how === "returned" ? where() : undefined;
      if (at && taker && at.function !== taker.function) this.handedOver = { at, taker: taker.function };
    } else if (!this.overdrawn) {
      const at = where();
      this.overdrawn = at && { at, how };
    }
  }
}

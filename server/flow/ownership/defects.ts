// What the ownership analysis finds. The rules word it.
import type { FunctionDefinition, Member, Node } from "../../../runtime/c";
import type { Severity } from "../../../runtime/report";
import type { Trail } from "./state";
import type { Event, Failure, Handover, Holder, Reference } from "./values";

/** A use of a value: the function that it is given to, if any, and the expression that names it. */
export interface Use {
  readonly node: Node;
  readonly user?: string;
  readonly operand?: Node;
  /** Where a helper that was given the value makes the use. */
  readonly inner?: Node;
}

export type Mistake =
  /** `places` are where paths give up on it. `everywhere`: no path releases it. */
  | {
      readonly kind: "leak";
      readonly reference: Reference;
      readonly places: readonly Node[];
      readonly everywhere?: boolean;
    }
  /** A field that may hold a reference is written over. */
  | { readonly kind: "overwritten-field"; readonly holder: Holder }
  | {
      readonly kind: "use-after-release" | "borrowed-invalidated" | "double-release";
      readonly reference: Reference;
      readonly earlier: Event;
    }
  | {
      readonly kind: "borrowed-release";
      readonly reference: Reference;
      readonly how: Event["how"];
      readonly handover?: Handover;
    }
  | { readonly kind: "borrowed-return"; readonly reference: Reference }
  | { readonly kind: "release-before-store"; readonly holder: Holder; readonly store: Node }
  | { readonly kind: "unchecked-null" | "init-skipped"; readonly failure: Failure; readonly use: Use }
  | { readonly kind: "unchecked-error"; readonly failure: Failure; readonly usedAt: Node }
  | { readonly kind: "unchecked-downcast"; readonly reference: Reference; readonly use: Use }
  | { readonly kind: "init-twice"; readonly holder: Member; readonly places: readonly Node[] }
  | { readonly kind: "error-without-exception"; readonly silent: Handover | undefined }
  | {
      readonly kind: "success-with-exception";
      readonly failure: Failure;
      readonly observed: boolean;
      readonly exit: Node;
    }
  | {
      readonly kind: "detached-call";
      readonly use: Use;
      readonly detachedAt: Node | undefined;
      readonly places: readonly Node[];
    }
  | {
      readonly kind: "attach-imbalance";
      readonly openedAt: Node | undefined;
      readonly open: "detached" | "attached" | "section";
    };

export type MistakeKind = Mistake["kind"];

export type Defect<Kind extends MistakeKind = MistakeKind> = (Mistake & { readonly kind: Kind }) & {
  readonly function: FunctionDefinition;
  readonly node: Node;
  readonly severity: Severity;
  /** The decisions of one path that shows it. */
  readonly trail: Trail | undefined;
  /** For a helper's mistake that shows in its callers, the places where it does. */
  readonly consequences?: readonly Node[];
};

const SEVERITIES: readonly Severity[] = ["info", "warning", "error"];

export function isGraver(left: Severity, right: Severity): boolean {
  return SEVERITIES.indexOf(left) > SEVERITIES.indexOf(right);
}

export function milder(left: Severity, right: Severity): Severity {
  return isGraver(left, right) ? right : left;
}

// What the ownership analysis finds. The rules word it.
import type { FunctionDefinition, Member, Node, Variable } from "../../../runtime/c";
import type { Severity } from "../../../runtime/report";
import type { Trail } from "./state";
import type { Event, Failure, Reference } from "./values";

export type Mistake =
  /** `variable` still holds it where it is lost. */
  | {
      readonly kind: "leak";
      readonly reference: Reference;
      readonly lostAt: Node;
      readonly variable: Variable | undefined;
    }
  | {
      readonly kind: "use-after-release" | "borrowed-invalidated" | "double-release";
      readonly reference: Reference;
      readonly earlier: Event;
    }
  | { readonly kind: "borrowed-release"; readonly reference: Reference; readonly how: Event["how"] }
  | { readonly kind: "borrowed-return"; readonly reference: Reference }
  | { readonly kind: "release-before-store"; readonly holder: Member | Variable; readonly store: Node }
  /** `user` is the function that crashes on it; undefined for a plain dereference. */
  | {
      readonly kind: "unchecked-null";
      readonly failure: Failure;
      readonly user: string | undefined;
      readonly operand: Node | undefined;
    }
  | { readonly kind: "unchecked-error"; readonly failure: Failure }
  | {
      readonly kind: "unchecked-downcast";
      readonly origin: Node;
      readonly user: string | undefined;
      readonly operand: Node | undefined;
    }
  | { readonly kind: "init-twice"; readonly holder: Member }
  | { readonly kind: "error-without-exception" }
  | { readonly kind: "success-with-exception"; readonly failure: Failure }
  | { readonly kind: "detached-call"; readonly callee: string; readonly detachedAt: Node | undefined }
  | {
      readonly kind: "attach-imbalance";
      readonly openedAt: Node | undefined;
      readonly open: "detached" | "attached" | "section";
    };

export type Defect<Kind extends Mistake["kind"] = Mistake["kind"]> = (Mistake & { readonly kind: Kind }) & {
  readonly function: FunctionDefinition;
  readonly node: Node;
  readonly severity: Severity;
  /** The decisions of one path that shows it. */
  readonly trail: Trail | undefined;
};

import type { RuleId } from "../../report";

/** A breach of the rules of ownership or attachment, named by the rule that reports the same mistake in C. */
export class Misuse extends Error {
  override readonly name = "Misuse";

  constructor(
    readonly rule: RuleId,
    message: string,
  ) {
    super(message);
  }
}

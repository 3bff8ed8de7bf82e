/** Thrown when an edit cannot be made right. The reason is a clause for the user: "`id` is used in an inactive branch". */
export class Refusal extends Error {}

export function refuse(reason: string): never {
  throw new Refusal(reason);
}

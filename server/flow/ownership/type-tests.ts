// What a helper has asked of an argument's type on the way to one outcome. A caller that asks the same gets the same
// answer, as when it releases the result only if the helper had to convert the argument.

import { restrict } from "./conditions";
import type { Context } from "./context";
import { isExact } from "./ranges";
import type { Cell, State } from "./state";
import type { Id } from "./values";

export interface TypeTest {
  /** Such as `PyBytes_Check`. */
  readonly name: string;
  readonly answer: number;
}

const NO_TESTS: readonly TypeTest[] = [];

export function testsOf(state: State, subject: Id): readonly TypeTest[] {
  let tests = NO_TESTS;
  for (let position = 0; position < state.cells.length; position++) {
    const { base, other, key, value } = state.cells[position] as Cell;
    if (base !== subject || other !== undefined || typeof key !== "string" || !key.includes("_Check")) continue;
    const known = state.of(value);
    if (isExact(known)) tests = [...tests, { name: key, answer: known.low }];
  }
  return tests;
}

export function commonTests(left: readonly TypeTest[], right: readonly TypeTest[]): readonly TypeTest[] {
  return left.filter((own) => right.some(({ name, answer }) => name === own.name && answer === own.answer));
}

export function mayPass(state: State, subject: Id, { name, answer }: TypeTest): boolean {
  const { low, high } = state.of(state.cell(subject, name)?.value ?? 0);
  return low <= answer && answer <= high;
}

export function assumePassed(context: Context, state: State, subject: Id, { name, answer }: TypeTest): void {
  const asked = state.cell(subject, name);
  if (asked) restrict(state, asked.value, { low: answer, high: answer });
  else state.put({ base: subject, key: name, value: context.number(answer) });
}

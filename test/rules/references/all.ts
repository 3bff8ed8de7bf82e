import { ESCAPE_CASES } from "./escape-cases";
import { FIELD_CASES } from "./field-cases";
import { THREAD_CASES } from "./thread-cases";

export const REFERENCE_CASES = [...THREAD_CASES, ...ESCAPE_CASES, ...FIELD_CASES];

// The line that stands beside a statement.
import type { WorksheetStatement, WorksheetValue } from "../../runtime/report";
import type { Change } from "./state";

export interface Outcome extends Pick<WorksheetStatement, "values" | "freed" | "output" | "raised"> {
  readonly changes: readonly Change[];
}

const LONGEST_OUTPUT = 50;

export function summaryOf(
  { values, changes, freed, output, raised }: Outcome,
  { times, turn, isCutShort }: Pick<WorksheetStatement, "times" | "turn"> & { readonly isCutShort: boolean },
): string {
  const printed = output.replace(/\n$/, "");
  const quoted = JSON.stringify(printed.slice(0, LONGEST_OUTPUT)) + (printed.length > LONGEST_OUTPUT ? "…" : "");
  const parts = [
    ...values.map((value) => `${valueText(value)} : ${value.type}${countText(value)}`),
    ...(raised ? [`raises ${raised}`] : []),
    ...changes.map(changeText),
    ...freed.map((type) => `frees the ${type}`),
    ...(output ? [`prints ${quoted}`] : []),
  ];
  if (parts.length > 0 && times > 1)
    parts.push(turn ? `turn ${turn} of ${isCutShort ? "very many" : times}` : `last of ${times} turns`);
  return parts.join(" · ");
}

function valueText({ name, value }: WorksheetValue): string {
  return name === undefined ? value : `${name} ${value.startsWith("→") ? "" : "= "}${value}`;
}

function countText({ count }: WorksheetValue): string {
  return count === undefined ? "" : typeof count === "number" ? `, count ${count}` : `, ${count}`;
}

function changeText({ value, isStale, hasNewText, hasNewCount }: Change): string {
  // The place where it ended is this very line.
  if (isStale) return `${value.name} is ${value.value.replace(/:.*| at .*/, "")}`;
  return hasNewText ? valueText(value) + (hasNewCount ? countText(value) : "") : `${value.name}: count ${value.count}`;
}

import { defaultPython } from "./real";

/** Installs HPy once, before the test files run side by side. */
export default function setup(): void {
  defaultPython();
}

export const PYTHON_VERSIONS = [
  "3.9",
  "3.10",
  "3.11",
  "3.12",
  "3.13",
  "3.14",
  "3.15",
  "3.13t",
  "3.14t",
  "3.15t",
] as const;
export type PythonVersion = (typeof PYTHON_VERSIONS)[number];

export const HPY_ABIS = ["universal", "hybrid", "cpython"] as const;
export type HpyAbi = (typeof HPY_ABIS)[number];

export const RUNTIMES = ["cpython", "moving-gc", "free-threaded"] as const;
export type RuntimeName = (typeof RUNTIMES)[number];

/** The one build that is checked or simulated. The platform is always Linux on x86-64. */
export interface Configuration {
  readonly python: PythonVersion;
  /** Undefined means `hybrid` for a file that uses the C API too, else `universal`. */
  readonly abi?: HpyAbi;
  /** The limited API is a target, so code that tests `Py_LIMITED_API` is read with it defined. */
  readonly limited?: boolean;
  /** As after `-D`. */
  readonly defines?: readonly string[];
}

/** The version to use where one with no GIL is needed. */
export function freeThreadedVersion(python: PythonVersion): PythonVersion {
  return isFreeThreaded(python) ? python : "3.14t";
}

export function minorVersion(python: PythonVersion): number {
  return Number.parseInt(python.slice(2), 10);
}

export function isFreeThreaded(python: PythonVersion): boolean {
  return python.endsWith("t");
}

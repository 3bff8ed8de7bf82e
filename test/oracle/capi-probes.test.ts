import { expect, test } from "vitest";
import { RECORDED_PROBES } from "../capi/probes";
import { realPython, runReal } from "./real";

// `--update` records them afresh.
test.for(RECORDED_PROBES)(
  "the recording of the $name functions is what CPython $python prints",
  async ({ sources, script, python: version, recording }, { skip }) => {
    const python = realPython(version);
    if (!python) return skip(`no Python ${version} is set`);
    const { status, stdout, stderr } = runReal({ sources, script, abi: "capi", python });
    expect(status, stderr).toBe(0);
    await expect(stdout).toMatchFileSnapshot(recording);
  },
);

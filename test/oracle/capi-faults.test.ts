import { expect, test } from "vitest";
import { CALL_F, MISUSES, moduleWith } from "../capi/faults";
import { runReal } from "./real";

test.for(MISUSES.filter(({ crashes }) => crashes))("$body kills CPython", ({ body, before }) => {
  const { stage, signal, stderr } = runReal({ sources: [moduleWith(body, before)], script: CALL_F, abi: "capi" });
  expect([stage, signal], stderr).toEqual(["run", expect.stringMatching(/^SIG(SEGV|ABRT)$/)]);
});

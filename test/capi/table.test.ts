import { expect, test } from "vitest";
import { apiFacts } from "../../runtime/api";
import { CAPI_NAMES } from "../../runtime/capi";
import { SHIM_TABLES } from "../../runtime/capi/shims";
import { LEFT_OUT, missingFromLimitedApi } from "./coverage";

test("every shim has facts of its own, since those decide who owns its result", () => {
  expect(CAPI_NAMES.filter((name) => !apiFacts(name)?.listed)).toEqual([]);
});

test("no two tables have a shim of one name", () => {
  const names = SHIM_TABLES.flatMap((table) => Object.keys(table));
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

test("all of the limited API that has no shim is embedding or internals", () => {
  const unexplained = missingFromLimitedApi().filter(
    (name) => !Object.values(LEFT_OUT).some((group) => group.test(name)),
  );
  expect(unexplained).toEqual([]);
});

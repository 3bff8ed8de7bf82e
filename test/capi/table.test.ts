import { expect, test } from "vitest";
import { apiFacts } from "../../runtime/api";
import { CAPI_NAMES } from "../../runtime/capi";
import { SHIM_TABLES } from "../../runtime/capi/shims";

test("every shim has facts of its own, since those decide who owns its result", () => {
  expect(CAPI_NAMES.filter((name) => !apiFacts(name)?.listed)).toEqual([]);
});

test("no two tables have a shim of one name", () => {
  const names = SHIM_TABLES.flatMap((table) => Object.keys(table));
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

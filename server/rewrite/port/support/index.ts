// What ported code calls where the C API had a call of its own, and HPy has none.
import type { Names } from "../library";
import { ARGUMENT_SUPPORT } from "./arguments";
import { CONTAINER_SUPPORT } from "./containers";
import { OBJECT_SUPPORT } from "./objects";
import { PROTOCOL_SUPPORT } from "./protocols";
import { TEXT_SUPPORT } from "./text";

export const SUPPORT = {
  ...OBJECT_SUPPORT,
  ...CONTAINER_SUPPORT,
  ...TEXT_SUPPORT,
  ...PROTOCOL_SUPPORT,
  ...ARGUMENT_SUPPORT,
};

export type Support = keyof typeof SUPPORT;
export type SupportNames = Names<Support>;

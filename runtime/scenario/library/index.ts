import { ABC, COLLECTIONS_ABC } from "./abc";
import { BINASCII, HEAPQ, RANDOM } from "./algorithms";
import { COLLECTIONS } from "./collections";
import { CONTEXTLIB } from "./contextlib";
import { DATETIME } from "./datetime";
import { FUNCTOOLS } from "./functools";
import { ITERTOOLS } from "./itertools";
import { OPERATOR } from "./operator";
import { COPYREG, PICKLE } from "./pickle";
import { RE } from "./re";
import { ATEXIT, COPY, ERRNO, FUTURE, INSPECT, IO, MMAP, STRING, TEXTWRAP, TRACEBACK, TYPES, TYPING } from "./small";
import { STRUCT } from "./struct";
import { THREADING } from "./threading";
import { WARNINGS } from "./warnings";
import { WEAKREF } from "./weakref";

/** The standard modules that are modelled in Python. What they cannot say in Python comes from `_portwright`. */
export const LIBRARY: ReadonlyMap<string, string> = new Map([
  ["__future__", FUTURE],
  ["abc", ABC],
  ["atexit", ATEXIT],
  ["binascii", BINASCII],
  ["collections", COLLECTIONS],
  ["collections.abc", COLLECTIONS_ABC],
  ["contextlib", CONTEXTLIB],
  ["copy", COPY],
  ["datetime", DATETIME],
  ["copyreg", COPYREG],
  ["errno", ERRNO],
  ["functools", FUNCTOOLS],
  ["heapq", HEAPQ],
  ["inspect", INSPECT],
  ["io", IO],
  ["itertools", ITERTOOLS],
  ["mmap", MMAP],
  ["operator", OPERATOR],
  ["pickle", PICKLE],
  ["random", RANDOM],
  ["re", RE],
  ["string", STRING],
  ["struct", STRUCT],
  ["textwrap", TEXTWRAP],
  ["threading", THREADING],
  ["traceback", TRACEBACK],
  ["types", TYPES],
  ["typing", TYPING],
  ["warnings", WARNINGS],
  ["weakref", WEAKREF],
]);

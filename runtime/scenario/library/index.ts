import { ABC, COLLECTIONS_ABC } from "./abc";
import { BINASCII, HEAPQ, RANDOM } from "./algorithms";
import { BISECT } from "./bisect";
import { CODECS } from "./codecs";
import { COLLECTIONS } from "./collections";
import { CONTEXTLIB } from "./contextlib";
import { DATACLASSES } from "./dataclasses";
import { DATETIME } from "./datetime";
import { ENUM } from "./enum";
import { FILES } from "./files";
import { FRACTIONS } from "./fractions";
import { FUNCTOOLS } from "./functools";
import { CONCURRENT, FUTURES } from "./futures";
import { IMPORTLIB } from "./importlib";
import { ITERTOOLS } from "./itertools";
import { JSON_MODULE } from "./json";
import { NUMBERS } from "./numbers";
import { OPERATOR } from "./operator";
import { COPYREG, PICKLE } from "./pickle";
import { QUEUE } from "./queue";
import { RE } from "./re";
import { SIGNAL } from "./signal";
import { ATEXIT, COPY, ERRNO, FUTURE, INSPECT, IO, MMAP, STRING, TEXTWRAP, TRACEBACK, TYPES, TYPING } from "./small";
import { STRUCT } from "./struct";
import { THREADING } from "./threading";
import { WARNINGS } from "./warnings";
import { WEAKREF } from "./weakref";
import { ZLIB } from "./zlib";

/** The standard modules that are modelled in Python. What they cannot say in Python comes from `_portwright`. */
export const LIBRARY: ReadonlyMap<string, string> = new Map([
  ["__future__", FUTURE],
  ["abc", ABC],
  ["atexit", ATEXIT],
  ["binascii", BINASCII],
  ["bisect", BISECT],
  ["codecs", CODECS],
  ["collections", COLLECTIONS],
  ["collections.abc", COLLECTIONS_ABC],
  ["concurrent", CONCURRENT],
  ["concurrent.futures", FUTURES],
  ["contextlib", CONTEXTLIB],
  ["copy", COPY],
  ["copyreg", COPYREG],
  ["dataclasses", DATACLASSES],
  ["datetime", DATETIME],
  ["enum", ENUM],
  ["errno", ERRNO],
  ["fractions", FRACTIONS],
  ["functools", FUNCTOOLS],
  ["heapq", HEAPQ],
  ["importlib", IMPORTLIB],
  ["inspect", INSPECT],
  ["io", IO + FILES],
  ["json", JSON_MODULE],
  ["itertools", ITERTOOLS],
  ["mmap", MMAP],
  ["numbers", NUMBERS],
  ["operator", OPERATOR],
  ["pickle", PICKLE],
  ["queue", QUEUE],
  ["random", RANDOM],
  ["re", RE],
  ["signal", SIGNAL],
  ["string", STRING],
  ["struct", STRUCT],
  ["textwrap", TEXTWRAP],
  ["threading", THREADING],
  ["traceback", TRACEBACK],
  ["types", TYPES],
  ["typing", TYPING],
  ["warnings", WARNINGS],
  ["weakref", WEAKREF],
  ["zlib", ZLIB],
]);

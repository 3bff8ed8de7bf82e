import { ABC } from "./abc";
import { BINASCII, HEAPQ, RANDOM } from "./algorithms";
import { ASYNCIO } from "./asyncio";
import { BISECT } from "./bisect";
import { CODECS } from "./codecs";
import { COLLECTIONS } from "./collections";
import { COLLECTIONS_ABC } from "./collections-abc";
import { COLLECTIONS_USER } from "./collections-user";
import { CONTEXTLIB } from "./contextlib";
import { COPYREG } from "./copyreg";
import { DATACLASSES } from "./dataclasses";
import { DATETIME } from "./datetime";
import { DATETIME_TEXT } from "./datetime-text";
import { DECIMAL } from "./decimal";
import { ENUM } from "./enum";
import { FAULTHANDLER, PLATFORM, RESOURCE, SHUTIL, SYSCONFIG, THREAD, TIMEIT, TRACEMALLOC } from "./environment";
import { FILES } from "./files";
import { FRACTIONS } from "./fractions";
import { FUNCTOOLS } from "./functools";
import { CONCURRENT, FUTURES } from "./futures";
import { HASHLIB } from "./hashlib";
import { HPY, HPY_ABI_TAG, HPY_DEBUG, HPY_DEBUG_PYTEST, HPY_DEVEL } from "./hpy";
import { IMPORTLIB, IMPORTLIB_MACHINERY, IMPORTLIB_UTIL } from "./importlib";
import { INSPECT } from "./inspect";
import { IO } from "./io";
import { ITERTOOLS } from "./itertools";
import { JSON_MODULE } from "./json";
import { LOGGING } from "./logging";
import { MOCK } from "./mock";
import { NUMBERS } from "./numbers";
import { OPERATOR } from "./operator";
import { OS, POSIX_PATH } from "./os";
import { PATHLIB, TEMPFILE } from "./pathlib";
import { PICKLE } from "./pickle";
import { PYTEST_HELPERS } from "./pytest-helpers";
import { PYTEST_RUNNER } from "./pytest-runner";
import { QUEUE } from "./queue";
import { RE } from "./re";
import { SIGNAL } from "./signal";
import { ATEXIT, CONTEXT_VARS, COPY, ERRNO, FUTURE, KEYWORD, MMAP, TEXTWRAP, TYPES } from "./small";
import { STATISTICS } from "./statistics";
import { STRING } from "./string";
import { STRUCT } from "./struct";
import { BASE64, PPRINT, UNICODEDATA } from "./text";
import { THREADING } from "./threading";
import { TRACEBACK } from "./traceback";
import { TYPING } from "./typing";
import { TEST_CASE } from "./unittest-case";
import { TEST_RUNNER } from "./unittest-runner";
import { UNPICKLE } from "./unpickle";
import { WARNINGS } from "./warnings";
import { WEAKREF } from "./weakref";
import { ZLIB } from "./zlib";

/** The standard modules that are modelled in Python. What they cannot say in Python comes from `_portwright`. */
export const LIBRARY: ReadonlyMap<string, string> = new Map([
  ["__future__", FUTURE],
  ["_collections_user", COLLECTIONS_USER],
  ["_thread", THREAD],
  ["abc", ABC],
  ["asyncio", ASYNCIO],
  ["atexit", ATEXIT],
  ["base64", BASE64],
  ["binascii", BINASCII],
  ["bisect", BISECT],
  ["codecs", CODECS],
  ["collections", COLLECTIONS],
  ["collections.abc", COLLECTIONS_ABC],
  ["concurrent", CONCURRENT],
  ["concurrent.futures", FUTURES],
  ["contextlib", CONTEXTLIB],
  ["contextvars", CONTEXT_VARS],
  ["copy", COPY],
  ["copyreg", COPYREG],
  ["dataclasses", DATACLASSES],
  ["datetime", DATETIME_TEXT + DATETIME],
  ["decimal", DECIMAL],
  ["enum", ENUM],
  ["errno", ERRNO],
  ["faulthandler", FAULTHANDLER],
  ["fractions", FRACTIONS],
  ["functools", FUNCTOOLS],
  ["hashlib", HASHLIB],
  ["heapq", HEAPQ],
  ["hpy", HPY],
  ["hpy.debug", HPY_DEBUG],
  ["hpy.debug.pytest", HPY_DEBUG_PYTEST],
  ["hpy.devel", HPY_DEVEL],
  ["hpy.devel.abitag", HPY_ABI_TAG],
  ["importlib", IMPORTLIB],
  ["importlib.machinery", IMPORTLIB_MACHINERY],
  ["importlib.util", IMPORTLIB_UTIL],
  ["inspect", INSPECT],
  ["io", IO + FILES],
  ["itertools", ITERTOOLS],
  ["json", JSON_MODULE],
  ["keyword", KEYWORD],
  ["logging", LOGGING],
  ["mmap", MMAP],
  ["numbers", NUMBERS],
  ["operator", OPERATOR],
  ["os", OS],
  ["pathlib", PATHLIB],
  ["pickle", PICKLE + UNPICKLE],
  ["platform", PLATFORM],
  ["posixpath", POSIX_PATH],
  ["pprint", PPRINT],
  ["pytest", PYTEST_HELPERS + PYTEST_RUNNER],
  ["queue", QUEUE],
  ["random", RANDOM],
  ["re", RE],
  ["resource", RESOURCE],
  ["shutil", SHUTIL],
  ["signal", SIGNAL],
  ["statistics", STATISTICS],
  ["string", STRING],
  ["struct", STRUCT],
  ["sysconfig", SYSCONFIG],
  ["tempfile", TEMPFILE],
  ["textwrap", TEXTWRAP],
  ["threading", THREADING],
  ["timeit", TIMEIT],
  ["traceback", TRACEBACK],
  ["tracemalloc", TRACEMALLOC],
  ["types", TYPES],
  ["typing", TYPING],
  ["unicodedata", UNICODEDATA],
  ["unittest", TEST_CASE + TEST_RUNNER],
  ["unittest.mock", MOCK],
  ["warnings", WARNINGS],
  ["weakref", WEAKREF],
  ["zlib", ZLIB],
]);

/** The `tp_name` of the classes that CPython writes in C, which shows in error messages, the extension's own too. */
export const C_TYPE_NAMES: Readonly<Record<string, string>> = {
  collections: "collections.OrderedDict collections.defaultdict collections.deque",
  datetime: "datetime.date datetime.datetime datetime.time datetime.timedelta datetime.timezone datetime.tzinfo",
  decimal: "decimal.Decimal",
  functools: "functools.partial",
  io: "_io.BufferedRandom _io.BufferedReader _io.BufferedWriter _io.BytesIO _io.StringIO _io.TextIOWrapper",
  itertools: "itertools.chain itertools.count itertools.repeat",
  operator: "operator.attrgetter operator.itemgetter operator.methodcaller",
  re: "re.Match re.Pattern",
  struct: "_struct.Struct",
  threading: "_thread.RLock",
};

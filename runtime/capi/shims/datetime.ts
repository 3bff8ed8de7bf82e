// `datetime.h`, over the `datetime` module of scenarios.
import { type Address, type CValue, Fault, type Task } from "../../machine";
import {
  boundary,
  call,
  callMethod,
  getAttr,
  importModule,
  keywordsOf,
  newCapsule,
  type PyAny,
  PyDict,
  PyInt,
  PyTuple,
  type Python,
  setAttr,
  TypeFlag,
  toC,
} from "../../objects";
import { Struct } from "../c-memory";
import { CALL, OBJECT, type Parameter } from "../parameters";
import { type Caller, family, named, type Shim, type Shims, shim } from "../shim";

const DATETIME_CAPSULE = "datetime.datetime_CAPI";

const CLASSES = { Date: "date", DateTime: "datetime", Time: "time", Delta: "timedelta", TZInfo: "tzinfo" } as const;

/** What `PyDateTime_CAPI` has for making objects: after the integers come these parameters, and then the class. */
const CONSTRUCTORS: Readonly<Record<string, readonly [integers: number, ...rest: ("tzinfo" | "fold" | "unused")[]]>> = {
  Date_FromDate: [3],
  DateTime_FromDateAndTime: [7, "tzinfo"],
  DateTime_FromDateAndTimeAndFold: [7, "tzinfo", "fold"],
  Time_FromTime: [4, "tzinfo"],
  Time_FromTimeAndFold: [4, "tzinfo", "fold"],
  Delta_FromDelta: [3, "unused"],
};

function* classNamed(py: Python, name: string): Task<PyAny> {
  return yield* getAttr(yield* importModule(py, "datetime"), name);
}

function* newZone(offset: PyAny, name: PyAny | undefined): Task<PyAny> {
  return yield* call(yield* classNamed(offset.py, "timezone"), name ? [offset, name] : [offset]);
}

function fromTimestamp(type: PyAny, args: PyAny, kwargs?: PyAny): Task<PyAny> {
  return callMethod(type, "fromtimestamp", args.downcast(PyTuple)?.items(), keywordsOf(kwargs?.downcast(PyDict)));
}

function tableFunctions(py: Python): Record<string, (values: readonly number[]) => Task<PyAny>> {
  const functions: ReturnType<typeof tableFunctions> = {
    TimeZone_FromTimeZone: ([offset = 0, name = 0]) => newZone(py.objectAt(offset), py.optionalAt(name)),
    Date_FromTimestamp: ([type = 0, args = 0]) => fromTimestamp(py.objectAt(type), py.objectAt(args)),
    DateTime_FromTimestamp: ([type = 0, args = 0, kwargs = 0]) =>
      fromTimestamp(py.objectAt(type), py.objectAt(args), py.optionalAt(kwargs)),
  };
  for (const [name, [count, ...rest]] of Object.entries(CONSTRUCTORS)) {
    functions[name] = (values) => {
      const keywords = new Map<string, PyAny>();
      for (const [index, key] of rest.entries()) {
        const value = values[count + index] ?? 0;
        if (key !== "unused") keywords.set(key, key === "fold" ? py.int(value) : py.objectAt(value));
      }
      return call(
        py.objectAt(values.at(-1) ?? 0),
        values.slice(0, count).map((value) => py.int(value)),
        keywords,
      );
    };
  }
  return functions;
}

/** Gives the module its capsule. */
export function* exportDateTime(module: PyAny): Task<void> {
  const { py } = module;
  const table = new Struct(
    py,
    "PyDateTime_CAPI",
    py.memory.allocate(py.layout.sizeOf("PyDateTime_CAPI"), "runtime", "the table of `datetime`", true),
  );
  for (const [key, name] of Object.entries(CLASSES)) {
    const type = py.typeAt((yield* getAttr(module, name)).address);
    type.flags |= TypeFlag.IMMUTABLETYPE;
    table.setWord(`${key}Type`, type.address);
  }
  table.setWord("TimeZone_UTC", (yield* getAttr(module, "UTC")).address);
  for (const [name, make] of Object.entries(tableFunctions(py))) {
    function* run(values: readonly CValue[]): Task<Address> {
      return toC(yield* make(values.map(Number)));
    }
    table.setWord(
      name,
      py.machine.hostFunction(name, (given) => boundary(py, 0, () => run(given.arguments))),
    );
  }
  yield* setAttr(module, "datetime_CAPI", newCapsule(py, table.address, py.cString(DATETIME_CAPSULE), 0));
}

/** `PyDateTimeAPI`. */
export const dateTimeVariable = (py: Python): Address => py.memory.allocate(8, "runtime", "`PyDateTimeAPI`", true);

/** The macros go through that pointer, so they crash while it is null. */
function importedClass({ py, state, name }: Caller, className: string): Task<PyAny> {
  if (py.memory.readPointer(state.part(dateTimeVariable)) !== 0) return classNamed(py, className);
  throw new Fault("unchecked-null", `\`${name}\` is used before \`PyDateTime_IMPORT\``);
}

const INTEGERS: Parameter<PyAny[]> = (caller, given, index) =>
  CALL(caller, given, index).arguments.map((value) => caller.py.int(Number(value)));

function construct(className: string): Shim {
  return shim([INTEGERS], function* (caller, values) {
    const fold = caller.name.endsWith("AndFold") ? values.pop() : undefined;
    return yield* call(yield* importedClass(caller, className), values, fold && new Map([["fold", fold]]));
  });
}

function check(className: string, exact: boolean): Shim {
  return shim([OBJECT], function* (caller, { type }) {
    const wanted = yield* importedClass(caller, className);
    return type === wanted || (!exact && type.mro.some((base) => base === wanted));
  });
}

function getters(prefix: string, className: string, names: string): Shims {
  const rows = Object.fromEntries(names.split(" ").map((name) => [name.toUpperCase(), name]));
  return family(`${prefix}_GET_*`, rows, (attribute) =>
    shim([OBJECT], function* ({ py, name }, object) {
      const wanted = yield* classNamed(py, className);
      if (!object.type.mro.some((base) => base === wanted))
        throw new Fault(
          "unchecked-downcast",
          `\`${name}\` needs a \`${className}\`, and is given an object of type \`${object.typeName}\``,
        );
      const value = yield* getAttr(object, attribute);
      return value instanceof PyInt ? value.value : value;
    }),
  );
}

const CLOCK = "hour minute second microsecond fold tzinfo";

export const DATETIMES: Shims = {
  ...family("Py*_Check", CLASSES, (name) => check(name, false)),
  ...family("Py*_CheckExact", CLASSES, (name) => check(name, true)),
  ...getters("PyDateTime", "date", "year month day"),
  ...getters("PyDateTime_DATE", "datetime", CLOCK),
  ...getters("PyDateTime_TIME", "time", CLOCK),
  ...getters("PyDateTime_DELTA", "timedelta", "days seconds microseconds"),
  PyDate_FromDate: construct("date"),
  PyDelta_FromDSU: construct("timedelta"),
  ...named("PyDateTime_FromDateAndTime PyDateTime_FromDateAndTimeAndFold", construct("datetime")),
  ...named("PyTime_FromTime PyTime_FromTimeAndFold", construct("time")),
  ...named(
    "PyTimeZone_FromOffset PyTimeZone_FromOffsetAndName",
    shim([OBJECT, CALL], ({ py }, offset, given) => newZone(offset, py.optionalAt(Number(given.arguments[1] ?? 0)))),
  ),
  ...family("Py*_FromTimestamp", { Date: "date", DateTime: "datetime" }, (name) =>
    shim([OBJECT], function* (caller, args) {
      return yield* fromTimestamp(yield* importedClass(caller, name), args);
    }),
  ),
};

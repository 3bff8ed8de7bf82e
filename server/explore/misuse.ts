// The lines that use a type, or the functions of a module, in ways that Python allows and their author may not expect.
import { type Contents, inheritedSlot, type TypeDefinition } from "../model";
import { ANYTHING, type ArgumentList } from "./arguments";
import { attribute, quote } from "./python-text";
import { attributesOf, constructorLists, methodsOf, type Signature, type Subject, signaturesOf } from "./steps";

/** The helpers of these lines. They print nothing, since there are hundreds of such calls. */
export const MISUSE_PRELUDE = `
class Refuser:
    """Whatever is asked of it raises."""

    def refuse(self, *args, **keywords):
        raise ValueError("refused")

    __bool__ = __index__ = __float__ = __len__ = __iter__ = __hash__ = __eq__ = __lt__ = refuse
    __repr__ = __str__ = __call__ = __getitem__ = __contains__ = refuse


class Meddler(Thing):
    """Runs an action as it dies."""

    def __init__(self, action):
        self.action = action

    def __del__(self):
        quietly(self.action)


class Record:
    """Has every attribute and every text key, each a new value."""

    def __init__(self, make):
        self._make = make

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return self._make()

    def __getitem__(self, key):
        if not isinstance(key, str):
            raise IndexError(key)
        return self._make()


def breaking():
    yield Thing()
    raise ValueError("broke off")


ODD_VALUES = [
    lambda: None, lambda: 0, lambda: -1, lambda: 1500, lambda: 1 << 70, lambda: 1.5, lambda: "", lambda: "caf\\u00e9",
    lambda: b"", lambda: bytearray(b"bytes"), object, Refuser, breaking, list, dict, lambda: (Thing() for _ in "abc"),
    lambda: [1000, 2000, Refuser()], lambda: ["one", "two", None], lambda: Meddler(gc.collect),
    lambda: Record(lambda: int("1500")), lambda: Record(lambda: str(1500)), lambda: Record(Thing), lambda: Record(Refuser),
]


def quietly(function, *args):
    """Whether the call returned."""
    try:
        function(*args)
    except Exception:
        return False
    return True


def vary(owner, name, arguments):
    """Calls with each argument odd in turn, then with one too few and one too many."""
    def function(*args):
        (owner if name is None else getattr(owner, name))(*args)

    accepted = next((at for at, value in enumerate(samples()) if quietly(function, *arguments(value))), 0)
    for at in range(len(arguments(None))):
        for odd in ODD_VALUES:
            args = arguments(samples()[accepted])
            args[at] = odd()
            quietly(function, *args)
    quietly(function, *arguments(Thing())[:-1])
    quietly(function, *arguments(Thing()), Thing())


def read_all(owner, names):
    for name in names:
        quietly(lambda: repr(getattr(owner, name)))


def drop_while_raising(make, names):
    """The instance dies while an exception is on its way up."""
    def filled():
        made = make()
        for name in names:
            quietly(setattr, made, name, Thing())
        return made

    quietly(lambda: [filled(), 1 // 0])


def remake(cls, arguments):
    """A new instance, or None."""
    for value in samples():
        try:
            return cls(*arguments(value))
        except Exception:
            pass
`;

function maker(list: ArgumentList): string {
  return `lambda ${ANYTHING}: [${list.join(", ")}]`;
}

function quietCall(owner: string, name: string, list: ArgumentList, value: string = "Thing()"): string {
  const given = list.map((each) => (each === ANYTHING ? value : each));
  return `quietly(lambda ${ANYTHING}=None: ${attribute(owner, name)}(${given.join(", ")}))`;
}

function varied(owner: string, signatures: readonly Signature[]): string[] {
  return signatures.flatMap(({ name, lists }) => {
    const fullest = lists.at(-1) ?? [];
    return fullest.length > 0 ? [`vary(${owner}, ${quote(name)}, ${maker(fullest)})`] : [];
  });
}

export function functionMisuses(subject: Subject, module: Contents): string[] {
  return varied("module", signaturesOf(subject, [module]));
}

/** Each is the body of a function that has the class in `cls`. */
export function typeMisuses(subject: Subject, type: TypeDefinition): Readonly<Record<string, readonly string[]>> {
  const [fullest = []] = constructorLists(subject, type);
  const { readable, writable } = attributesOf(subject, type);
  const methods = methodsOf(subject, type);
  const start = (made: string): string[] => [`obj = ${made}`, "if obj is None:", "    return"];
  const make = `remake(cls, ${maker(fullest)})`;
  const readAll = `read_all, obj, [${readable.join(", ")}]`;
  const useAll = [
    `quietly(${readAll})`,
    "quietly(repr, obj)",
    ...methods.map(({ name, lists }) => quietCall("obj", name, lists[0] ?? [])),
  ];
  // The list is dead by the time that its item's `__del__` looks for it on the instance.
  const reader = `[Meddler(lambda: read_all(obj, [${readable.join(", ")}]))]`;
  const offers = (value: string): string[] =>
    methods.flatMap(({ name, lists }) => {
      const list = lists.find((each) => each.includes(ANYTHING));
      return list ? [quietCall("obj", name, list, value)] : [];
    });
  const hasInit = inheritedSlot(type, "tp_init")?.definition !== undefined;
  return {
    arguments: [
      ...(fullest.length > 0 ? [`vary(cls, None, ${maker(fullest)})`] : []),
      ...start(make),
      ...varied("obj", methods),
      ...(readable.length > 0 ? [...offers(reader), ...offers("Thing()")] : []),
    ],
    attributes:
      writable.length === 0
        ? []
        : [
            ...start(make),
            ...writable.flatMap((name) => [
              "for odd in ODD_VALUES:",
              `    quietly(setattr, obj, ${name}, odd())`,
              `quietly(setattr, obj, ${name}, ${reader})`,
              `quietly(setattr, obj, ${name}, Thing())`,
              `quietly(delattr, obj, ${name})`,
              `quietly(delattr, obj, ${name})`,
            ]),
            ...useAll,
          ],
    init: hasInit
      ? [
          ...start(make),
          `vary(obj, "__init__", ${maker(fullest)})`,
          ...useAll,
          "try:",
          "    obj = cls.__new__(cls)",
          "except Exception:",
          "    return",
          ...useAll,
        ]
      : [],
    deaths: [
      `drop_while_raising(lambda: ${make}, [${writable.join(", ")}])`,
      `crowd = [${make} for _ in range(4)]`,
      "for obj in crowd:",
      ...[
        ...writable.map((name) => `quietly(setattr, obj, ${name}, Meddler(gc.collect))`),
        ...offers("Meddler(gc.collect)"),
        "pass",
      ].map((line) => `    ${line}`),
      "del crowd, obj",
      "quietly(gc.collect)",
      // They may touch what the instances' deaths touch, such as a cache.
      ...signaturesOf(subject, type.module ? [type.module] : []).flatMap(({ name, lists }) =>
        lists[0]?.length === 0 ? [quietCall("module", name, [])] : [],
      ),
    ],
  };
}

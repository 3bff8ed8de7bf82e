import { describe, expect, test } from "vitest";
import { check, Interpreter, PyDict, PyInt, PyList, PyStr, PyTuple, run } from "../../server/library";

const NOISY = "class Noisy:\n    def __del__(self): print('gone')";
const noisy = (py) => py.eval("Noisy()", py.exec(NOISY).unwrap()).unwrap();
const misuse = (rule) => expect.objectContaining({ name: "Misuse", rule });
const attached = (body) => new Interpreter().attach(body);

describe("attachment", () => {
  test("a Python, a Bound and a Borrowed are all dead after it", () => {
    const interpreter = new Interpreter();
    const [py, bound, borrowed] = interpreter.attach((py) => {
      const tuple = py.tuple(["item"]);
      return [py, tuple, tuple.borrowItem(0).unwrap()];
    });
    expect(() => py.int(1)).toThrow(misuse("handle-escape"));
    expect(() => borrowed.repr()).toThrow(misuse("handle-escape"));
    interpreter.attach((later) => {
      expect(() => bound.len()).toThrow(misuse("handle-escape"));
      expect(() => later.list([bound])).toThrow(misuse("handle-escape"));
    });
  });

  test("its end releases what it owns, also when the body throws", () => {
    const interpreter = new Interpreter();
    const body = (py) => {
      noisy(py);
      throw new RangeError("mine");
    };
    expect(() => interpreter.attach(body)).toThrow(RangeError);
    expect(interpreter.stdout).toBe("gone\n");
  });

  test("an inner one ends first, and leaves the outer one usable", () => {
    const interpreter = new Interpreter();
    interpreter.attach((py) => {
      const outer = py.list();
      const inner = interpreter.attach((again) => {
        const item = again.str("kept");
        outer.append(item).unwrap();
        return item;
      });
      expect(() => inner.value()).toThrow(misuse("handle-escape"));
      expect(outer.extract().unwrap()).toEqual(["kept"]);
    });
  });

  test("nothing can be used or released while detached, and all of it can afterwards", () =>
    attached((py) => {
      const list = py.list([1]);
      py.detach(() => {
        for (const use of [() => list.len(), () => list.release(), () => py.none()]) {
          expect(use).toThrow(misuse("detached-call"));
        }
      });
      expect(list.len().unwrap()).toBe(1);
    }));

  test("a reference cannot cross to another interpreter", () =>
    attached((first) =>
      attached((second) => {
        expect(() => second.list([first.str("ab")])).toThrow(misuse("handle-escape"));
        expect(() => first.list().unbind().bind(second)).toThrow(misuse("handle-escape"));
      }),
    ));
});

describe("a Py", () => {
  test("dropped while detached is released at the next attach", () => {
    const interpreter = new Interpreter();
    interpreter.attach((py) => {
      const stored = noisy(py).unbind();
      py.detach(() => {
        stored.drop();
        expect([interpreter.deferredReleases, interpreter.stdout]).toEqual([1, ""]);
      });
      expect([interpreter.deferredReleases, interpreter.stdout]).toEqual([0, "gone\n"]);
    });
  });

  test("outlives its attachment, and dropped while attached is released at once", () => {
    const interpreter = new Interpreter();
    const stored = interpreter.attach((py) => noisy(py).unbind());
    interpreter.attach((py) => {
      const bound = stored.bind(py);
      expect(bound.refcount).toBe(2);
      bound.release();
      stored.drop();
      expect(interpreter.stdout).toBe("gone\n");
      expect(() => stored.bind(py)).toThrow(misuse("use-after-release"));
      expect(() => stored.drop()).toThrow(misuse("double-release"));
    });
  });
});

describe("a borrow", () => {
  test("dies with its lender, though the object lives", () =>
    attached((py) => {
      const item = py.str("item");
      const tuple = py.tuple([item]);
      const borrowed = tuple.borrowItem(0).unwrap();
      const again = borrowed.clone();
      tuple.release();
      expect(() => borrowed.repr()).toThrow(misuse("borrowed-invalidated"));
      expect(again.is(item)).toBe(true);
    }));

  test("survives a move within its list, and not its removal", () =>
    attached((py) => {
      const list = py.list(["first", "second"]);
      const borrowed = list.borrowItem(1).unwrap();
      list.delItem(0).unwrap();
      expect(borrowed.str().unwrap()).toBe("second");
      list.setItem(0, null).unwrap();
      expect(() => borrowed.str()).toThrow(misuse("borrowed-invalidated"));
    }));

  test("of a borrow dies with the first lender", () =>
    attached((py) => {
      const dict = py
        .object(new Map([["key", [[1]]]]))
        .unwrap()
        .downcast(PyDict)
        .unwrap();
      const inner = dict.borrowValue("key").unwrap().downcast(PyList).unwrap().borrowItem(0).unwrap();
      expect(inner.refcount).toBe(1);
      dict.callMethod("clear").unwrap();
      expect(() => inner.len()).toThrow(misuse("borrowed-invalidated"));
    }));
});

test("a Bound cannot be used after its release, nor released twice", () =>
  attached((py) => {
    const list = py.list();
    list.release();
    expect(() => list.len()).toThrow(misuse("use-after-release"));
    expect(() => list.release()).toThrow(misuse("double-release"));
  }));

test("a downcast accepts a subclass and nothing else, and takes no reference", () =>
  attached((py) => {
    const text = py.eval("type('Text', (str,), {})('abc')").unwrap();
    expect(text.downcast(PyStr).unwrap().value()).toBe("abc");
    expect(text.refcount).toBe(1);
    expect(py.bool(true).downcast(PyInt).unwrap().value()).toBe(1n);
    expect(() => text.downcast(PyTuple).unwrap()).toThrow("TypeError: 'Text' object is not an instance of 'tuple'");
  }));

test("values convert both ways", () =>
  attached((py) => {
    const value = [null, true, 2n ** 70n, 1.5, "é😀", new Uint8Array([0, 255]), new Map([["k", []]])];
    const object = py.object(value).unwrap();
    expect(object.repr().unwrap()).toBe("[None, True, 1180591620717411303424, 1.5, 'é😀', b'\\x00\\xff', {'k': []}]");
    expect(object.extract().unwrap()).toEqual(value);
    expect(() => py.object(undefined).unwrap()).toThrow("a JavaScript undefined has no Python form");
    value.push(value);
    expect(() => py.object(value).unwrap()).toThrow(/^RecursionError/);
  }));

test("operations give Python's results and exceptions", () =>
  attached((py) => {
    const sorted = py.import("builtins").unwrap().getAttr("sorted").unwrap();
    const items = sorted
      .call([[1, 3, 2]], { reverse: true })
      .unwrap()
      .collect()
      .unwrap();
    expect(items.map((item) => item.extract().unwrap())).toEqual([3n, 2n, 1n]);
    expect(py.int(2).arithmetic("**", 100).unwrap().str().unwrap()).toBe("1267650600228229401496703205376");
    expect(py.str("a").compare("<", "b").unwrap()).toBe(true);
    const { ok, error } = py.int(1).arithmetic("/", 0);
    expect([ok, error.typeName]).toEqual([false, "ZeroDivisionError"]);
  }));

test("the collector frees a cycle that nothing else holds", () =>
  attached((py) => {
    py.collect();
    const list = py.list();
    list.append(list).unwrap();
    expect(py.collect()).toBe(0);
    list.release();
    expect(py.collect()).toBe(1);
  }));

test("check and run name what is wrong with their input", async () => {
  await expect(run(["no-such-file.c"])).rejects.toThrow(/no-such-file\.c: cannot be read/);
  expect(() => check(["no-such-file.c"])).toThrow(/no-such-file\.c/);
  expect(() => check(["."], { python: "2.7" })).toThrow(/^python: /);
});

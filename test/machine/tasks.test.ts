import { describe, expect, it } from "vitest";
import { CHECKPOINT, callPointer, Machine, nested, sleep, Unsupported, waitUntil } from "../../runtime/machine";

const at = { file: "s.py", line: 3, column: 1, endLine: 3, endColumn: 2 };
const frame = { describe: () => ({ function: "<module>", language: "python", at }) };

function* depth(n) {
  return n === 0 ? 0 : 1 + (yield* nested(depth(n - 1)));
}

function* forever() {
  for (;;) yield CHECKPOINT;
}

describe("the trampoline", () => {
  it("nests tasks deeper than JavaScript's stack", () => {
    expect(new Machine().run(depth(100_000)).value).toBe(100_000);
  });

  it("throws a nested task's exception into its caller", () => {
    function* fails() {
      throw new TypeError("inner");
    }
    function* main() {
      try {
        yield* nested(fails());
      } catch (error) {
        return error.message;
      }
    }
    expect(new Machine().runSync(main())).toBe("inner");
  });

  it("calls host functions by address, and may be entered again from one", () => {
    const machine = new Machine();
    const address = machine.hostFunction("deep", (call) => machine.runSync(depth(call.arguments[0])));
    expect(machine.run(callPointer(address, 7)).value).toBe(7);
    expect(machine.functionAt(address).name).toBe("deep");
  });

  it("ends at the limits", () => {
    expect(new Machine({ limits: { steps: 10_000 } }).run(forever()).outcome).toBe("limit");
    expect(new Machine({ limits: { frames: 100 } }).run(depth(200)).outcome).toBe("limit");
  });

  it("gives a stop the user's line", () => {
    const machine = new Machine();
    function* main() {
      machine.pushFrame(frame);
      throw new Unsupported("`fork` is not modelled.");
    }
    expect(machine.run(main())).toMatchObject({ outcome: "unsupported", stop: { at } });
  });

  it("runs in slices", () => {
    const execution = new Machine().start(depth(1000));
    expect(execution.advance(100)).toBeUndefined();
    expect(execution.advance().value).toBe(1000);
  });
});

describe("threads", () => {
  function interleave(seed) {
    const machine = new Machine({ seed });
    let order = "";
    function* worker(name) {
      for (let i = 0; i < 200; i++) {
        order += name;
        yield CHECKPOINT;
      }
    }
    function* main() {
      const threads = [machine.spawn(worker("a")), machine.spawn(worker("b"))];
      yield* waitUntil(() => threads.every((thread) => thread.finished), "the workers");
    }
    machine.run(main());
    return order;
  }

  it("interleave as the seed says", () => {
    expect(interleave(1)).toHaveLength(400);
    expect(interleave(1)).toBe(interleave(1));
    expect(interleave(1)).not.toBe(interleave(2));
  });

  it("say who waits for what in a deadlock", () => {
    const machine = new Machine();
    machine.spawn(waitUntil(() => false, "lock B"));
    const { findings } = machine.run(waitUntil(() => false, "lock A"));
    expect(findings[0].message).toBe("No thread can go on: thread 0 waits for lock A; thread 1 waits for lock B.");
  });

  it("sleep on the machine's clock", () => {
    const machine = new Machine();
    expect(machine.run(sleep(3600e9)).outcome).toBe("ok");
    expect(machine.now).toBeGreaterThanOrEqual(3600e9);
  });
});

describe("memory", () => {
  it("checks bounds, life and initialisation", () => {
    const { memory } = new Machine();
    const block = memory.allocate(8, "malloc", "the block", false);
    expect(() => memory.readInt(block, 4, true)).toThrow("uninitialised");
    memory.writeInt(block, 8, -5);
    expect(memory.readBigInt(block, true)).toBe(-5n);
    expect(() => memory.readInt(block + 6, 4, true)).toThrow("offset 6 is outside the block");
    expect(() => memory.readInt(block - 1, 1, true)).toThrow("offset -1 is outside the block");
    memory.free(block);
    expect(() => memory.readInt(block, 4, true)).toThrow("after it was freed");
    expect(() => memory.free(block)).toThrow("already freed");
  });

  it("still knows a long-dead object for one", () => {
    const { memory } = new Machine();
    const object = memory.allocate(16, "pyobject", "the object", true);
    memory.allocationAt(object).staleRule = "use-after-release";
    memory.free(object);
    for (let i = 0; i < 100_000; i++) memory.free(memory.allocate(16, "malloc", "a block", true));
    expect(memory.allocationAt(object)).toMatchObject({ base: object, live: false, staleRule: "use-after-release" });
  });

  it("finds the head of what is unreachable", () => {
    const machine = new Machine();
    const { memory } = machine;
    const [kept, tail, head] = ["kept", "tail", "head"].map((label) => memory.allocate(16, "malloc", label, true));
    memory.writePointer(memory.allocate(8, "static", "root", true), kept + 4);
    memory.writePointer(head, tail);
    expect(machine.reportNativeLeaks().map((block) => block.label)).toEqual(["head"]);
    expect(machine.reportNativeLeaks({ roots: [head] })).toEqual([]);
  });
});

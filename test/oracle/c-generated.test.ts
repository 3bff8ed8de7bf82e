// Seeded random expressions and struct layouts, run by the machine and by gcc. PORTWRIGHT_SEEDS sets how many seeds.
import fc from "fast-check";
import { expect, it } from "vitest";
import { run } from "../machine/harness";
import { outputWithGcc } from "./c-compiler";

const SEEDS = Array.from({ length: Number(process.env.PORTWRIGHT_SEEDS ?? 4) }, (_, seed) => seed);
const BITS = {
  char: 8,
  "signed char": 8,
  "unsigned char": 8,
  short: 16,
  "unsigned short": 16,
  int: 32,
  unsigned: 32,
  long: 64,
  "unsigned long": 64,
  "long long": 64,
  _Bool: 1,
};
const INTEGERS = [...Object.keys(BITS), "__int128", "unsigned __int128"];

const oneOf = (values) => fc.constantFrom(...values);
const shaped = (shape, ...parts) => fc.tuple(...parts).map((values) => shape(...values));

const literal = shaped(
  (value, bits, suffix) => `0x${BigInt.asUintN(bits, value).toString(16)}${suffix}`,
  fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n }),
  oneOf([1, 3, 7, 8, 16, 31, 32, 33, 54, 63, 64]),
  oneOf(["", "", "u", "l", "ul"]),
);
const variable = oneOf(
  [...INTEGERS.keys()].flatMap((index) => [`v${index}`, `m.v${index}`]).concat("m.b0", "m.b1", "m.b2"),
);

/** Each has no undefined behaviour, and no side effects. */
function expressions(leaf) {
  return fc.letrec((tie) => {
    const [integer, real] = [tie("integer"), tie("real")];
    const depth = { maxDepth: 4, depthIdentifier: "expression", depthSize: "medium" };
    return {
      integer: fc.oneof(
        depth,
        leaf,
        shaped(
          (a, op, b) => `(${a} ${op} ${b})`,
          integer,
          oneOf("+ - * & | ^ < <= > >= == != && ||".split(" ")),
          integer,
        ),
        shaped((a, op, b) => `(${a} ${op} ${b})`, integer, oneOf(["+", "-", "*", "^"]), integer),
        shaped((a, op, b) => `(${a} ${op} ((${b} & ~3) | 2))`, integer, oneOf(["/", "%"]), integer),
        shaped((a, op, b) => `(${a} ${op} (${b} & (sizeof(+${a}) * 8 - 1)))`, integer, oneOf(["<<", ">>"]), integer),
        shaped((op, a) => `(${op}${a})`, oneOf(["-", "~", "!", "+", ...INTEGERS.map((type) => `(${type})`)]), integer),
        shaped((a, b, c) => `(${a} ? ${b} : ${c})`, integer, integer, integer),
        shaped((a, op, b) => `(${a} ${op} ${b})`, real, oneOf(["<", ">=", "=="]), fc.oneof(real, integer)),
      ),
      real: fc.oneof(
        depth,
        shaped((type, a) => `((${type})(long)${a})`, oneOf(["float", "double"]), leaf),
        oneOf(["0.1", "2.5f", "1e-3f", "7e9"]),
        shaped((a, op, b) => `(${a} ${op} ${b})`, real, oneOf(["+", "-"]), real),
        shaped((a, op, b) => `(${a} ${op} ${b})`, real, oneOf(["*", "/"]), oneOf(["3", "0.7f", "1.1"])),
      ),
    };
  });
}

const running = expressions(fc.oneof(variable, variable, literal));
const folded = expressions(literal);
const show = (value) => `printf("%lx %zu\\n", (unsigned long)${value}, sizeof(+${value}));`;

const statement = fc.oneof(
  running.integer.map(show),
  shaped(
    (target, op, value) => `${target} ${op}= ${value}; ${show(target)}`,
    variable,
    oneOf(["", "+", "-", "*", "^"]),
    running.integer,
  ),
  shaped((target, op) => show(`(${target}${op})`), variable, oneOf(["++", "--"])),
  running.real.map((value) => `printf("%a\\n", ${value});`),
  shaped((type, value) => `{ static ${type} k = ${value}; ${show("k")} }`, oneOf(INTEGERS), folded.integer),
);

function expressionProgram(seed) {
  const values = fc.sample(literal, { seed, numRuns: INTEGERS.length });
  return [
    `struct { ${INTEGERS.map((type, index) => `${type} v${index};`).join(" ")} int b0 : 5; unsigned b1 : 11, b2 : 32; }`,
    `m = { ${values.toReversed()}, -3, 1000, -1 };`,
    `int main(void) { ${INTEGERS.map((type, index) => `${type} v${index} = ${values[index]};`).join(" ")}`,
    fc.sample(statement, { seed, numRuns: 400, unbiased: true }),
  ];
}

const member = fc.oneof(
  shaped(
    (type, length, attribute) => ({ type, suffix: `${length}${attribute}`, scalar: length === "" }),
    oneOf([...INTEGERS, "float", "double"]),
    oneOf(["", "", "", "[1]", "[3]"]),
    oneOf(["", "", "", "", " __attribute__((aligned(8)))", " __attribute__((packed))"]),
  ),
  shaped(
    (type, fraction) => {
      const width = Math.round(fraction * BITS[type] * 0.01);
      return { type, suffix: ` : ${width}`, scalar: true, bitField: true, unnamed: width === 0 };
    },
    oneOf(Object.keys(BITS)),
    fc.nat(100),
  ),
  fc.constant({ type: "previous", suffix: "" }),
);

const record = fc.record({
  keyword: oneOf(["struct", "struct", "struct", "union"]),
  attribute: oneOf(["", "", "", "__attribute__((packed))", "__attribute__((aligned(32)))"]),
  pack: oneOf(["", "", "", "1", "2", "4"]),
  members: fc.array(fc.tuple(member, literal), { minLength: 1, maxLength: 7 }),
});

function layoutProgram(seed) {
  const declarations = ["typedef struct { char c; short s; } R0;"];
  const statements = fc
    .sample(record, { seed, numRuns: 120, unbiased: true })
    .map(({ keyword, attribute, pack, members }, index) => {
      const name = `R${index + 1}`;
      const fields = members.map(
        ([{ type, suffix, unnamed }], at) =>
          `${type === "previous" ? `R${index % 8}` : type} ${unnamed ? "" : `f${at}`}${suffix};`,
      );
      const text = `typedef ${keyword} ${attribute} { char first; ${fields.join(" ")} } ${name};`;
      declarations.push(`#pragma pack(${pack})`, text);
      const uses = members.flatMap(([{ scalar, bitField, unnamed }, value], at) => {
        if (unnamed) return [];
        const offset = bitField ? "" : `printf("@%zu ", offsetof(${name}, f${at}));`;
        return scalar ? `${offset} r.f${at} = ${value}; printf("%a ", (double)r.f${at});` : offset;
      });
      return `{ /* pack(${pack}) ${text} */ ${name} r; memset(&r, 0, sizeof r); ${uses.join(" ")} dump(&r, sizeof r, _Alignof(${name})); }`;
    });
  return [
    declarations.join("\n"),
    'void dump(void *p, size_t n, size_t a) { printf("%zu/%zu ", n, a); while (n--) printf("%02x", ((unsigned char *)p)[n]); puts(""); }',
    "int main(void) {",
    statements,
  ];
}

it.each(
  SEEDS.flatMap((seed) => [
    ["expressions", seed, expressionProgram],
    ["layouts", seed, layoutProgram],
  ]),
)("%s of seed %d agree with gcc", (_, seed, generate) => {
  const parts = generate(seed);
  const statements = parts.at(-1);
  const source = [
    "#include <stddef.h>",
    "#include <stdio.h>",
    "#include <string.h>",
    ...parts.flat(),
    "return 0; }",
  ].join("\n");
  const expected = outputWithGcc(source).split("\n");
  const { stdout, stop } = run(source);
  const actual = stdout.split("\n");
  expect(expected).toHaveLength(statements.length + 1);
  // Each statement prints one line, so the first line that differs names the statement at fault.
  for (const [index, text] of statements.entries())
    expect(actual[index], `${text} ${stop?.message ?? ""}`).toBe(expected[index]);
});

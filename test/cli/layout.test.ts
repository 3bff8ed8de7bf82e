import { expect, test } from "vitest";
import { layoutPage } from "../../client/layout/page";
import { startServer } from "../lsp/client";
import { caseFile } from "../rules/cases";
import { folderWith } from "../workspace/folder";
import { portwright } from "./command";

const METACLASS = `
typedef struct { int data; } DTypeMeta;
HPyType_HELPERS(DTypeMeta, HPyType_BuiltinShape_Type)
static HPyType_Spec meta_spec = { .name = "m.DTypeMeta", .basicsize = sizeof(DTypeMeta), .builtin_shape = SHAPE(DTypeMeta) };
static HPyType_Spec dtype_spec = { .name = "m.<DType>" };
HPyType_SpecParam from_type[] = { { HPyType_SpecParam_Base, ctx->h_TypeType }, { 0 } };
HPy meta = HPyType_FromSpec(ctx, &meta_spec, from_type);
HPyType_SpecParam with_meta[] = { { HPyType_SpecParam_Metaclass, meta }, { 0 } };
HPy dtype = HPyType_FromSpec(ctx, &dtype_spec, with_meta);
`;

async function types(text, flags = "", name = "m.hpy") {
  const { stdout, exit } = await portwright(folderWith({ [name]: text }).root, `layout ${name} --format json ${flags}`);
  expect(exit).toBe(0);
  return JSON.parse(stdout).types;
}

test("a metaclass's struct follows the heap type, rounded up", async () => {
  expect((await types(METACLASS))[0]).toMatchObject({
    name: "m.DTypeMeta",
    struct: "DTypeMeta",
    base: "type",
    shape: "Type",
    basicsize: 916,
    payloadOffset: 912,
    members: [{ name: "data", offset: 912, size: 4 }],
    problems: [],
  });
});

// gcc measures a heap type at 880, 904, 920 and 960 bytes on these versions.
test.each([
  ["--python 3.9", 880, 884],
  ["--python 3.12", 928, 932],
  ["--python 3.14t", 960, 964],
  ["--as legacy", 904, 912],
])("with %s, its member is at %d", async (flags, offset, basicsize) => {
  expect((await types(METACLASS, flags))[0]).toMatchObject({ basicsize, members: [{ offset }] });
});

test("a legacy family, as if pure, loses its one header", async () => {
  const [, savings] = await types(caseFile("base-not-embedded/account_second_member.good.c"), "--as pure", "m.c");
  expect(savings).toMatchObject({ shape: "Object", payloadOffset: 16, basicsize: 32, problems: [] });
  expect(savings.members.map(({ name, offset }) => `${name} ${offset}`)).toEqual(["account.cents 16", "rate_bp 24"]);
});

test("overlaps are named, and a size that is not known is not guessed", async () => {
  const [, thermometer] = await types(caseFile("base-not-embedded/sensor_specparam.bad.c"), "", "m.c");
  expect(thermometer.problems).toEqual(["`offset` overlaps `Sensor.reading`.", "`gain` overlaps `Sensor.samples`."]);
  const [unknown] = await types(METACLASS.replace("int data", "lib_t data"));
  expect(unknown).toMatchObject({ basicsize: null, members: [], problems: [expect.stringContaining("not known")] });
});

test.each([
  ["missing.c", "missing.c"],
  [".", "takes one file"],
])("layout %s is refused", async (name, reason) => {
  const { exit, stderr } = await portwright(folderWith({}).root, `layout ${name}`);
  expect([exit, stderr]).toEqual([2, expect.stringContaining(reason)]);
});

test("the view gets unsaved text from the server, sets a metaclass beside its instance, and keeps names as text", async () => {
  const client = await startServer({ "m.hpy": "" });
  await client.open("m.hpy", METACLASS, "hpy");
  const result = await client.connection.sendRequest("portwright/layout", { uri: client.uri("m.hpy"), python: "3.9" });
  const page = layoutPage("m.hpy", result, { form: "written" });
  expect(page.match(/<div class="pair">|<section aria-label="[^"]*"/g)).toEqual([
    '<div class="pair">',
    '<section aria-label="m.&#60;DType&#62;"',
    '<section aria-label="m.DTypeMeta"',
  ]);
  expect(page).toContain("data: 4 bytes at 880");
  expect(page).not.toContain("<DType>");
});

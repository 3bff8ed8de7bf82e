// The fixes of the usage and target rules, compiled with gcc and run on the Python that each is for.
import { expect, test } from "vitest";
import { minorVersion } from "../../runtime/api";
import { fixed, optionsOf } from "../rules/mistakes";
import { TARGET_MISTAKES } from "../rules/targets/mistakes";
import { USAGE_MISTAKES } from "../rules/usage/mistakes";
import { abisOf, realPython, runReal } from "./real";

const fixable = [...USAGE_MISTAKES, ...TARGET_MISTAKES].filter(({ script }) => script !== undefined);

test.for(fixable)("$rule: $name", (mistake, { skip }) => {
  const { python: version, targets } = optionsOf(mistake);
  const python = realPython(version) ?? skip();
  const text = fixed(mistake);
  const isLimited = targets.includes("limited-api") && !text.includes("#define Py_LIMITED_API");
  const flags = isLimited ? [`-DPy_LIMITED_API=${0x03000000 + minorVersion(version) * 0x10000}`] : [];
  const script = `import m\nf = getattr(m, "f", None)\n${mistake.script}\n`;
  const { stage, status, stderr } = runReal({
    sources: [{ path: "m.c", text }],
    script,
    abi: abisOf(text)[0],
    python,
    flags,
  });
  expect({ stage, status, stderr }, text).toEqual({ stage: "run", status: 0, stderr: "" });
});

// The codecs that read and write backslash escapes.
import { badArgument } from "../../objects";
import { escaped, unescaped } from "../../objects/builtins/escape-codecs";
import { A_STR } from "../kinds";
import { bytesAt, OPTIONAL_TEXT, tested, VALUE } from "../parameters";
import { family, type Shims, shim } from "../shim";

export const ESCAPES: Shims = {
  ...family("PyUnicode_As*UnicodeEscapeString", { "": false, Raw: true }, (raw) =>
    shim([tested(A_STR, badArgument)], ({ py }, string) => py.bytes(escaped(string, raw))),
  ),
  ...family(
    "*Escape",
    { PyBytes_Decode: "bytes", PyUnicode_DecodeUnicode: "unicode", PyUnicode_DecodeRawUnicode: "raw" } as const,
    (dialect) =>
      shim([VALUE, VALUE, OPTIONAL_TEXT], ({ py }, data, size, errors) =>
        unescaped(py, bytesAt(py, data, size), errors, dialect),
      ),
  ),
};

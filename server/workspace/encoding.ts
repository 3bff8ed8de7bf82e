import { isUtf8 } from "node:buffer";
import { InputError } from "./problems";

type Charset = "utf-8" | "utf-16le" | "utf-16be" | "latin-1";

export interface Encoding {
  readonly charset: Charset;
  readonly byteOrderMark: boolean;
}

/** Text with its own line ends. Encoding it again gives the bytes that it came from. */
export interface DecodedText {
  readonly text: string;
  readonly encoding: Encoding;
}

const MARKS: readonly (readonly [Charset, Buffer])[] = [
  ["utf-8", Buffer.of(0xef, 0xbb, 0xbf)],
  ["utf-16le", Buffer.of(0xff, 0xfe)],
  ["utf-16be", Buffer.of(0xfe, 0xff)],
];
const UTF_32_MARKS = [Buffer.of(0xff, 0xfe, 0, 0), Buffer.of(0, 0, 0xfe, 0xff)];
const SAMPLE_BYTES = 4096;

export function decode(bytes: Buffer): DecodedText {
  const startsWith = (mark: Buffer): boolean => bytes.subarray(0, mark.length).equals(mark);
  if (UTF_32_MARKS.some(startsWith)) throw new InputError("it is saved as UTF-32; save it as UTF-8");
  const [marked, mark] = MARKS.find(([, candidate]) => startsWith(candidate)) ?? [];
  const body = bytes.subarray(mark?.length ?? 0);
  let charset = marked ?? unmarkedUtf16(body) ?? "utf-8";
  // Latin-1 maps every byte to a character, so a file in any other 8-bit encoding keeps its bytes too.
  if (charset === "utf-8" && !isUtf8(body)) charset = "latin-1";
  if (charset.startsWith("utf-16") && body.length % 2)
    throw new InputError("it is UTF-16, but its last byte is missing");
  const text = (charset === "utf-16be" ? Buffer.from(body).swap16() : body).toString(NODE_NAMES[charset]);
  if (text.slice(0, SAMPLE_BYTES).split("\0").length > 4) throw new InputError("it is a binary file, not text");
  return { text, encoding: { charset, byteOrderMark: mark !== undefined } };
}

export function encode(text: string, { charset, byteOrderMark }: Encoding): Buffer {
  const foreign = charset === "latin-1" && /[\u0100-\u{10ffff}]/u.exec(text);
  if (foreign) throw new InputError(`its encoding, Latin-1, has no \`${foreign[0]}\``);
  const body = Buffer.from(text, NODE_NAMES[charset]);
  if (charset === "utf-16be") body.swap16();
  const mark = MARKS.find(([name]) => name === (charset === "latin-1" ? "utf-8" : charset))?.[1];
  return byteOrderMark && mark ? Buffer.concat([mark, body]) : body;
}

const NODE_NAMES: Record<Charset, BufferEncoding> = {
  "utf-8": "utf8",
  "utf-16le": "utf16le",
  "utf-16be": "utf16le",
  "latin-1": "latin1",
};

/** Source code is mostly ASCII, so in UTF-16 every other byte is zero. */
function unmarkedUtf16(bytes: Buffer): Charset | undefined {
  const pairs = Math.min(bytes.length, SAMPLE_BYTES) >> 1;
  let little = 0;
  let big = 0;
  for (let pair = 0; pair < pairs; pair++) {
    const [first, second] = [bytes[2 * pair], bytes[2 * pair + 1]];
    if (first && !second) little++;
    if (!first && second) big++;
  }
  if (little > pairs / 2) return "utf-16le";
  return big > pairs / 2 ? "utf-16be" : undefined;
}

/** The line end that the text starts out with. */
export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

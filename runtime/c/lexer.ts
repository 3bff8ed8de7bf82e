// Text to preprocessing tokens. It never fails: what fits no token becomes one of kind `other`.
import type { SourceFile, Span } from "../report";
import type { Spelling, Token, TokenKind } from "./token";

const [TAB, NEWLINE, RETURN, SPACE] = [9, 10, 13, 32];
const [QUOTE, APOSTROPHE, STAR, DOT, SLASH, BACKSLASH] = [34, 39, 42, 46, 47, 92];

const SPLICE = /\\[ \t]*(?:\r\n?|\n)/y;
const SPLICES = new RegExp(SPLICE.source, "g");
const LINE_COMMENT = /(?:[^\\\r\n]+|\\[ \t]*(?:\r\n?|\n)|\\)*/y;
const NUMBER = /(?:[eEpP][+-]|[\w.]|\\(?:\r\n?|\n))+/y;
const PUNCTUATOR =
  /\.\.\.|<<=|>>=|%:%:|->|\+\+|--|<<|>>|&&|\|\||##|<:|:>|<%|%>|%:|[-+*/%&|^<>=!]=|[-+*/%&|^<>=!~?:.#]/y;
const DIGRAPHS = new Map(Object.entries({ "<:": "[", ":>": "]", "<%": "{", "%>": "}", "%:": "#", "%:%:": "##" }));
const LITERAL_PREFIXES = new Set(["L", "u", "U", "u8"]);
const LETTER = /[\p{ID_Continue}]/uy;

/** Every token is made here, so that they all share one shape. */
export function makeToken(
  kind: TokenKind,
  text: string,
  spelling: Spelling,
  spaceBefore: boolean,
  startsLine: boolean,
  from?: Partial<Pick<Token, "expansion" | "argument" | "parameter" | "synthetic" | "inert">>,
): Token {
  return {
    kind,
    text,
    spelling,
    spaceBefore,
    startsLine,
    expansion: from?.expansion,
    argument: from?.argument,
    parameter: from?.parameter,
    synthetic: from?.synthetic ?? false,
    inert: from?.inert ?? false,
  };
}

export interface LexOptions {
  /** Tokens that start in this range are returned. It must start between tokens. */
  readonly start?: number;
  readonly end?: number;
  /** The tokens will outlive this text of the file, so must not keep it in memory. */
  readonly detached?: boolean;
  readonly onComment?: (comment: Span) => void;
}

export function tokenize(file: SourceFile, options: LexOptions = {}): Token[] {
  const { text } = file;
  const limit = options.end ?? text.length;
  const tokens: Token[] = [];
  let position = options.start ?? 0;
  let spaceBefore = false;
  let startsLine = position === 0;

  while (position < limit) {
    const start = position;
    const code = text.charCodeAt(start);
    if (code === NEWLINE || code === RETURN) {
      position++;
      startsLine = true;
      spaceBefore = false;
      continue;
    }
    if (code === SPACE || (code >= TAB && code < RETURN) || code === 0 || code === 0xfeff || code === 0xa0) {
      position++;
      spaceBefore = true;
      continue;
    }
    if (code === BACKSLASH && matchEnd(SPLICE, text, start) > start) {
      position = SPLICE.lastIndex;
      continue;
    }
    const following = codeAt(text, start + 1);
    if (code === SLASH && (following === SLASH || following === STAR)) {
      position = following === SLASH ? matchEnd(LINE_COMMENT, text, start) : blockCommentEnd(text, start);
      options.onComment?.({ file, start, end: position });
      spaceBefore = true;
      continue;
    }

    let kind: TokenKind;
    if (isDigit(code) || (code === DOT && isDigit(following))) {
      kind = "number";
      position = matchEnd(NUMBER, text, start);
    } else {
      position = identifierEnd(text, start);
      kind = position > start ? "identifier" : "punctuator";
      const quote = codeAt(text, position);
      if (
        (quote === QUOTE || quote === APOSTROPHE) &&
        (position === start || LITERAL_PREFIXES.has(text.slice(start, position)))
      ) {
        const end = quotedEnd(text, position);
        kind = end < 0 ? "other" : quote === QUOTE ? "string" : "character";
        position = Math.abs(end);
      } else if (position === start) {
        position = isBracketOrSeparator(code) ? start + 1 : matchEnd(PUNCTUATOR, text, start);
        if (position === start) {
          kind = "other";
          position += (text.codePointAt(start) ?? 0) > 0xffff ? 2 : 1;
        }
      }
    }

    let spelled = text.slice(start, position);
    if (kind === "punctuator") spelled = (spelled.length > 1 && DIGRAPHS.get(spelled)) || spelled;
    else if (spelled.includes("\\")) spelled = spelled.replace(SPLICES, "");
    // A slice points into its string. This one points into a copy of itself.
    if (options.detached) spelled = ` ${spelled}`.slice(1);
    tokens.push(makeToken(kind, spelled, { file, start, end: position }, spaceBefore, startsLine));
    spaceBefore = false;
    startsLine = false;
  }
  return tokens;
}

export function commentsIn(file: SourceFile): readonly Span[] {
  const comments: Span[] = [];
  tokenize(file, { onComment: (comment) => comments.push(comment) });
  return comments;
}

/** -1 past the end. Reading there would make the engine throw away the lexer's compiled code. */
function codeAt(text: string, position: number): number {
  return position < text.length ? text.charCodeAt(position) : -1;
}

function matchEnd(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : start;
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** `( ) , ; [ ] { }`, which are most punctuators and never start a longer one. */
function isBracketOrSeparator(code: number): boolean {
  return code === 40 || code === 41 || code === 44 || code === 59 || (code | 32) === 123 || (code | 32) === 125;
}

function identifierEnd(text: string, start: number): number {
  let end = start;
  for (let position = start; position < text.length; end = position) {
    let code = text.charCodeAt(position);
    if (code === BACKSLASH && end > start) {
      position = matchEnd(SPLICE, text, position);
      code = codeAt(text, position);
    }
    const lower = code | 32;
    if ((lower >= 97 && lower <= 122) || code === 95 || code === 36 || (code >= 48 && code <= 57)) position++;
    else if (code > 127 && matchEnd(LETTER, text, position) > position) position = LETTER.lastIndex;
    else break;
  }
  return end;
}

function blockCommentEnd(text: string, start: number): number {
  const close = text.indexOf("*/", start + 2);
  return close < 0 ? text.length : close + 2;
}

/** The end of a quoted literal; negated if its line ends first. */
function quotedEnd(text: string, open: number): number {
  const quote = text.charCodeAt(open);
  let position = open + 1;
  while (position < text.length) {
    const code = text.charCodeAt(position);
    if (code === quote) return position + 1;
    if (code === NEWLINE || code === RETURN) break;
    position = code === BACKSLASH ? Math.max(matchEnd(SPLICE, text, position), position + 2) : position + 1;
  }
  return -Math.min(position, text.length);
}

// C11's keywords, with the GNU and MSVC spellings, each mapped to its role.

export type StorageClass = "typedef" | "extern" | "static" | "auto" | "register";

export type Keyword =
  | { readonly role: "storage"; readonly storage: StorageClass }
  | { readonly role: "qualifier"; readonly qualifier: "isConst" | "isVolatile" | "isAtomic" | undefined }
  | { readonly role: "type"; readonly word: string }
  | {
      readonly role: "tag" | "typeof" | "attribute" | "thread" | "noreturn" | "decoration" | "statement" | "expression";
    };

function group(words: string, keyword: Keyword | ((word: string) => Keyword)): [string, Keyword][] {
  return words.split(/\s+/).map((word) => [word, typeof keyword === "function" ? keyword(word) : keyword]);
}

export const KEYWORDS: ReadonlyMap<string, Keyword> = new Map([
  ...group("typedef extern static auto register", (word) => ({ role: "storage", storage: word as StorageClass })),
  ...group("const __const __const__", { role: "qualifier", qualifier: "isConst" }),
  ...group("volatile __volatile __volatile__", { role: "qualifier", qualifier: "isVolatile" }),
  ...group("_Atomic", { role: "qualifier", qualifier: "isAtomic" }),
  ...group(
    `restrict __restrict __restrict__ _Nullable _Nonnull _Null_unspecified __ptr32 __ptr64 __unaligned __w64
    __cdecl __stdcall __fastcall __thiscall __vectorcall`,
    { role: "qualifier", qualifier: undefined },
  ),
  ...group(
    `void char short int long float double signed unsigned _Bool _Complex __int128 __int64 __auto_type
    _Float16 _Float32 _Float64 _Float128 __float128`,
    (word) => ({ role: "type", word }),
  ),
  ...group("__signed __signed__", { role: "type", word: "signed" }),
  ...group("__complex__", { role: "type", word: "_Complex" }),
  ...group("__int8", { role: "type", word: "char" }),
  ...group("__int16", { role: "type", word: "short" }),
  ...group("__int32", { role: "type", word: "int" }),
  ...group("struct union enum", { role: "tag" }),
  ...group("typeof __typeof __typeof__", { role: "typeof" }),
  ...group("__attribute__ __attribute __declspec _Alignas", { role: "attribute" }),
  ...group("_Thread_local __thread", { role: "thread" }),
  ...group("_Noreturn", { role: "noreturn" }),
  ...group("inline __inline __inline__ __forceinline", { role: "decoration" }),
  ...group(
    `if else while do for switch case default goto return break continue asm _asm __asm __asm__ _Static_assert __label__
    __try __except __finally __leave`,
    { role: "statement" },
  ),
  ...group("sizeof _Alignof __alignof __alignof__ _Generic __extension__ __real__ __imag__", { role: "expression" }),
]);

export function isAsmKeyword(text: string): boolean {
  return text === "asm" || text === "__asm" || text === "__asm__";
}

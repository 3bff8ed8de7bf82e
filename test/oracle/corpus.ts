/** Pinned source distributions of real extensions, with the flags that their own builds give gcc. */
export const CORPUS = [
  { name: "regex", version: "2026.9.3", includes: [] },
  { name: "cffi", version: "2.1.1", includes: [] },
  { name: "apsw", version: "3.55.0.0", includes: ["src", "sqlite3"] },
  { name: "yappi", version: "1.7.6", includes: [] },
  { name: "btrees", version: "6.5", includes: ["include/persistent"] },
  {
    name: "pygame",
    version: "2.6.1",
    includes: ["src_c", "src_c/include", "/usr/include/SDL2", "/usr/include/freetype2"],
  },
];

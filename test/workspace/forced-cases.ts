// Forced includes. Each command is run in build/ on ../src/m.c, and `gcc -E` gave the tokens.
export const FORCED_FILES = {
  "src/m.c": '#include "guarded.h"\nmain A B\n',
  "src/guarded.h": "#ifndef GUARDED\n#define GUARDED\nguarded\n#endif\n",
  "src/a.h": "beside_source\n",
  "build/a.h": "#define A from_build\nbuild_a\n",
  "inc/a.h": "#define A from_inc\ninc_a\n",
  "inc/b.h": '#ifdef A\n#define B after_a\n#else\n#define B before_a\n#endif\n#include "near.h"\n',
  "inc/near.h": "near D\n",
  "inc/call.h": "#define main(x) called\nmain\n",
};

export const FORCED_CASES = [
  ["-I../inc -include a.h", "build_a guarded main from_build B"],
  ["-I../inc -DD=1 -include a.h -include b.h", "build_a near 1 guarded main from_build after_a"],
  ["-include../inc/b.h --include=a.h -DD=2", "near 2 build_a guarded main from_build before_a"],
  ["-include ../inc/b.h -imacros a.h", "near D guarded main from_build after_a"],
  ["-iquote ../inc --imacros b.h", "guarded main A before_a"],
  ["-include ../src/guarded.h", "guarded main A B"],
  ["-imacros ../src/guarded.h", "main A B"],
  ["-Wp,-DB=2,-include,a.h", "build_a guarded main from_build 2"],
  ["-Xpreprocessor -include -Xpreprocessor a.h", "build_a guarded main from_build B"],
  ["-include ../inc/call.h", "main guarded main A B"],
];

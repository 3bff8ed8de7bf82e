import { simulate } from "../../runtime/simulation";

/** Runs Python alone. `files` stands for the `--path` folders. */
export function runPython(text: string, { files = {}, python = "3.11", ...rest } = {}) {
  return simulate({
    sources: [],
    scenario: { path: "s.py", text },
    configuration: { python },
    pythonSource: (path) => (path in files ? { path: `lib/${path}`, text: files[path] } : undefined),
    ...rest,
  });
}

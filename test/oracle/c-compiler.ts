import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** What a C program prints when built as extensions are, with signed overflow wrapping. */
export function outputWithGcc(source) {
  const folder = mkdtempSync(join(tmpdir(), "portwright-c-"));
  try {
    const program = join(folder, "program");
    execFileSync("gcc", ["-std=gnu11", "-O0", "-fwrapv", "-w", "-pthread", "-xc", "-", "-o", program, "-lm"], {
      input: source,
    });
    return execFileSync(program, { encoding: "utf8", timeout: 120_000 });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

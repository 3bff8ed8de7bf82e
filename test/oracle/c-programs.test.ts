import { expect, it } from "vitest";
import { programsOf } from "../machine/harness";
import { outputWithGcc } from "./c-compiler";

// With `--update`, this is what writes the recordings.
it.each([...programsOf("machine"), ...programsOf("libc")])(
  "$name's recording is gcc's",
  async ({ source, recording }) => {
    await expect(outputWithGcc(source)).toMatchFileSnapshot(recording);
  },
);

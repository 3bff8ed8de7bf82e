import type { Connection } from "vscode-languageserver/node";
import type { Progress } from "../../runtime/report";
import { type Runtime, SIMULATION_OUTPUT, SIMULATION_PROGRESS, type SimulationProgress } from "../protocol";
import { MAX_OUTPUT_CHARACTERS } from "./simulation-result";

/** A sweep makes hundreds of runs a second. */
const PROGRESS_INTERVAL_MS = 100;

/** Which of a request's runtimes is being run. */
interface Stage {
  readonly runtime: Runtime;
  readonly index: number;
  readonly count: number;
}

/** Passes a run's output and progress on to the client. */
export function reporter(
  connection: Connection,
  run: number,
  { runtime, index, count }: Stage,
): { onOutput(stream: string, text: string): void; onProgress(progress: Progress): void } {
  const send = (progress: SimulationProgress): void => void connection.sendNotification(SIMULATION_PROGRESS, progress);
  if (count > 1) send({ run, message: runtime, fraction: index / count });
  let room = index === 0 ? MAX_OUTPUT_CHARACTERS : 0;
  let sentAt = 0;
  return {
    onOutput(_stream, text) {
      if (room > 0) void connection.sendNotification(SIMULATION_OUTPUT, { run, text: text.slice(0, room) });
      room -= text.length;
    },
    onProgress({ done, total, what }) {
      if (Date.now() - sentAt < PROGRESS_INTERVAL_MS) return;
      sentAt = Date.now();
      const message = `${count > 1 ? `${runtime}: ` : ""}${what} (${done} of ${total})`;
      send({ run, message, fraction: (index + done / Math.max(total, 1)) / count });
    },
  };
}

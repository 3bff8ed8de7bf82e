import { parseExpressionIn } from "../c";
import { CFrame, type HostFrame } from "../machine";
import { ScriptFrame } from "../scenario";
import { PythonSyntaxError } from "../scenario/syntax/error";
import { parseExpression } from "../scenario/syntax/statements";
import { CEvaluator } from "./c-expression";
import type { Inspector } from "./inspector";
import { PythonEvaluator } from "./python-expression";
import { localsOf, unitOf } from "./scopes";
import { objectValue, Refusal, type Value } from "./value";

/** An expression, read for one place in the code. It can be worked out in any frame that stands there. */
export interface Formula {
  value(frame: HostFrame): Value;
  isTrue(frame: HostFrame): boolean;
}

/** Reads `text` in the frame's own language. Both this and the formula throw a `Refusal` that says what is wrong. */
export function formulaFor(inspector: Inspector, where: HostFrame, text: string): Formula {
  return where instanceof ScriptFrame ? pythonFormula(inspector, text.trim()) : cFormula(inspector, where, text);
}

function cFormula(inspector: Inspector, where: HostFrame, text: string): Formula {
  const cFrame = (frame: HostFrame): CFrame => CFrame.of(frame) ?? refuse("this frame has no variables");
  const first = cFrame(where);
  const unit = unitOf(inspector, first.definition) ?? refuse("this frame is in none of the files");
  const parsed = parseExpressionIn(unit, text, localsOf(first));
  const node = "problem" in parsed ? refuse(parsed.problem) : parsed;
  return {
    value: (frame) => new CEvaluator(inspector, cFrame(frame)).evaluate(node),
    isTrue: (frame) => new CEvaluator(inspector, cFrame(frame)).isTrue(node),
  };
}

function pythonFormula(inspector: Inspector, text: string): Formula {
  const evaluator = (frame: HostFrame): PythonEvaluator =>
    frame instanceof ScriptFrame ? new PythonEvaluator(inspector, frame, text) : refuse("this frame is not Python's");
  try {
    const node = parseExpression(text);
    return {
      value(frame) {
        const value = evaluator(frame).evaluate(node);
        return typeof value === "object" ? objectValue(value) : { kind: "computed", value };
      },
      isTrue: (frame) => evaluator(frame).isTrue(node),
    };
  } catch (error) {
    throw error instanceof PythonSyntaxError ? new Refusal(error.message) : error;
  }
}

function refuse(reason: string): never {
  throw new Refusal(reason);
}

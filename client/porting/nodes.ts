import type {
  ModuleVerdict,
  Obstacle,
  Place,
  PortScope,
  Reach,
  TargetVerdict,
  Verdict,
  Verdicts,
} from "../../server/protocol";
import { TARGET_NAMES, targetSummary } from "../../server/protocol";

export type Tone = "good" | "partly" | "bad";

/** A row of the porting view. */
export interface VerdictNode {
  readonly label: string;
  readonly description?: string;
  /** A codicon. */
  readonly icon: string;
  readonly tone?: Tone;
  readonly place?: Place;
  /** What its button ports. */
  readonly scope?: PortScope;
  readonly children?: readonly VerdictNode[];
  readonly collapsed?: boolean;
}

const REACHES: Record<Reach, { readonly words: string; readonly icon: string; readonly tone: Tone }> = {
  universal: { words: "can be universal", icon: "pass", tone: "good" },
  hybrid: { words: "hybrid only", icon: "warning", tone: "partly" },
  blocked: { words: "blocked", icon: "error", tone: "bad" },
};

export function verdictNodes({ modules, targets }: Verdicts): VerdictNode[] {
  return [...modules.map(moduleNode), ...targets.map(targetNode)];
}

function heading({ now, reach, at }: Verdict<Place>): Pick<VerdictNode, "description" | "icon" | "tone" | "place"> {
  const { words, icon, tone } = REACHES[reach];
  return { description: now === "universal" ? "is universal" : words, icon, tone, place: at };
}

function group(label: string, icon: string, children: readonly VerdictNode[], collapsed = false): VerdictNode[] {
  return children.length > 0 ? [{ label, description: String(children.length), icon, children, collapsed }] : [];
}

function reasons({ now, next, obstacles, losses }: Verdict<Place>): VerdictNode[] {
  return [
    ...(now === "universal" ? [] : [{ label: `Next: ${next}`, icon: "arrow-right" }]),
    ...obstacles.map(obstacleNode),
    ...group(
      "What changes",
      "diff",
      losses.map((loss) => ({ label: loss, icon: "info" })),
    ),
  ];
}

function obstacleNode({ message, wayRound, at, functions }: Obstacle<Place>): VerdictNode {
  const children = [
    ...(wayRound ? [{ label: wayRound, icon: "lightbulb" }] : []),
    ...(functions.length > 0 ? [{ label: `Stays legacy: ${functions.join(", ")}`, icon: "symbol-function" }] : []),
  ];
  return { label: message, description: at?.label, icon: "circle-slash", tone: "partly", place: at, children };
}

function moduleNode(module: ModuleVerdict<Place>): VerdictNode {
  const types = module.types.map(
    (type): VerdictNode => ({
      ...heading(type),
      label: type.name,
      scope: type.reach !== "blocked" && type.reach !== type.now ? { kind: "type", name: type.name } : undefined,
      children: reasons(type),
      collapsed: true,
    }),
  );
  const functions = module.functions.map(
    ({ name, at, reason }): VerdictNode => ({
      label: name,
      description: reason && `stays legacy: ${reason}`,
      icon: "symbol-function",
      place: at,
      scope: reason ? undefined : { kind: "function", name },
    }),
  );
  return {
    ...heading(module),
    label: `HPy: ${module.name}`,
    scope: module.steps.length > 0 ? { kind: "module" } : undefined,
    children: [
      ...reasons(module),
      ...group("Types", "symbol-class", types),
      ...group("Functions in the C API", "symbol-namespace", functions, true),
    ],
  };
}

function targetNode(verdict: TargetVerdict): VerdictNode {
  const { target, findings, skipped } = verdict;
  const rules = [...new Set(findings.map(({ rule }) => rule))].flatMap((rule) =>
    group(
      rule,
      "circle-slash",
      findings.flatMap(({ rule: own, message, place }) =>
        own === rule ? [{ label: place.label, description: message, icon: "arrow-small-right", place }] : [],
      ),
    ),
  );
  const isClear = findings.length === 0 && skipped === 0;
  return {
    label: TARGET_NAMES[target],
    description: targetSummary(verdict),
    icon: isClear ? "pass" : "warning",
    tone: isClear ? "good" : "partly",
    children: rules,
  };
}

// A function that only returns a member of its argument. Its call is followed as a read of that member, so that two calls
// agree with each other and with a store between them.
import { type FunctionDefinition, type Member, withoutCasts } from "../../../runtime/c";
import { resourceOf } from "./values";

export interface Getter {
  readonly position: number;
  readonly member: Member;
  readonly offset: number;
}

export function getterOf({ body: { statements }, parameters, type }: FunctionDefinition): Getter | undefined {
  const [only] = statements;
  const access =
    statements.length === 1 && only?.kind === "return" && only.value ? withoutCasts(only.value) : undefined;
  if (access?.kind !== "member" || !access.arrow || access.path.length !== 1) return undefined;
  const [member] = access.path;
  const object = withoutCasts(access.object);
  const position = parameters.findIndex((each) => object.kind === "name" && object.symbol === each);
  if (position < 0 || member?.offset === undefined || member.bitField || member.owner.builtin) return undefined;
  const { kind } = member.type;
  const isUnchanged = kind === type.result.kind && resourceOf(member.type) === resourceOf(type.result);
  return isUnchanged && (kind === "pointer" || kind === "integer")
    ? { position, member, offset: member.offset }
    : undefined;
}

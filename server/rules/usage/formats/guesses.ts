// A format or a type that `#if` chose without the header that configures it is only a guess.
import { macrosOf, type TranslationUnit, tokensIn } from "../../../../runtime/c";
import { spanText } from "../../../../runtime/report";
import type { FormattedCall } from "../../../flow/usage";
import { writtenType } from "./fit";
import { wrongArguments } from "./misfits";

export function restsOnGuess(unit: TranslationUnit, formatted: FormattedCall): boolean {
  if (!unit.inclusions.some(({ resolved }) => resolved === "missing")) return false;
  const pieces = formatted.literal ? tokensIn(unit, formatted.literal) : [];
  const macros = pieces.flatMap((token) => macrosOf(token).slice(0, 1)).map(({ macro }) => macro.name);
  const typedefs = wrongArguments(formatted).flatMap(
    ({ argument }) => (writtenType(argument) ?? argument.type).aliases ?? [],
  );
  const definitions = [
    ...macros.map((name) => new RegExp(`#\\s*define\\s+${name}\\s+"`)),
    ...typedefs.map((name) => new RegExp(`typedef[^;]*\\b${name}\\s*;`)),
  ];
  return unit.inactive.some(({ span }) => definitions.some((definition) => definition.test(spanText(span))));
}

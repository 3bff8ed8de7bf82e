import type { CType, RecordDefinition } from "./ctype";

const FLOAT_NAMES = { 2: "_Float16", 4: "float", 8: "double", 16: "long double" } as const;

/** The name that the user knows a record by. */
export function recordName(record: RecordDefinition): string {
  return record.typedefName ?? `${record.keyword} ${record.tag ?? "{…}"}`;
}

/** A type as C writes it, in the user's typedef names; with `name`, a declaration of that name. */
export function typeText(type: CType, name: string = ""): string {
  const qualifiers = `${type.isConst ? "const " : ""}${type.isVolatile ? "volatile " : ""}`;
  const declare = (base: string): string => `${qualifiers}${base}${name && " "}${name}`;
  const alias = type.aliases?.[0];
  if (alias) return declare(alias);
  switch (type.kind) {
    case "pointer": {
      const inner = `*${name ? qualifiers : qualifiers.trimEnd()}${name}`;
      const bindsTighter = (type.target.kind === "array" || type.target.kind === "function") && !type.target.aliases;
      return typeText(type.target, bindsTighter ? `(${inner})` : inner);
    }
    case "array":
      return typeText(type.element, `${name}[${type.length ?? ""}]`);
    case "function": {
      const parameters = type.parameters.map((parameter) => typeText(parameter.type, parameter.name?.text));
      if (type.variadic) parameters.push("...");
      return typeText(type.result, `${name}(${parameters.join(", ") || (type.prototyped ? "void" : "")})`);
    }
    case "integer": {
      if (type.enumTag) return declare(`enum ${type.enumTag}`);
      if (type.rank === "bool") return declare("_Bool");
      const sign = type.signed ? (type.rank === "char" && !type.plainChar ? "signed " : "") : "unsigned ";
      return declare(`${type.isAtomic ? "_Atomic " : ""}${sign}${type.rank === "int128" ? "__int128" : type.rank}`);
    }
    case "float":
      return declare(`${FLOAT_NAMES[type.size]}${type.complex ? " _Complex" : ""}`);
    case "record":
      return declare(type.record.tag ? `${type.record.keyword} ${type.record.tag}` : recordName(type.record));
    case "void":
      return declare("void");
    case "unknown":
      return declare("…");
  }
}

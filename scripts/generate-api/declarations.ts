import { includeLines, output, type Probe } from "./compiler";

/** The parts of clang's JSON dump that are read. */
interface AstNode {
  readonly id?: string;
  readonly kind?: string;
  readonly name?: string;
  readonly type?: { readonly qualType: string };
  readonly inner?: readonly AstNode[];
  readonly isImplicit?: boolean;
  readonly isBitfield?: boolean;
  readonly completeDefinition?: boolean;
  readonly tagUsed?: string;
  readonly value?: string;
  readonly variadic?: boolean;
  readonly ownedTagDecl?: AstNode;
  readonly decl?: AstNode;
}

export interface Declaration {
  readonly kind: "function" | "variable" | "typedef" | "enumerator" | "tag";
  readonly name: string;
  /** Rebuilt from the types. For an enumerator, its value. */
  readonly text: string;
  /** For a typedef of a struct, the members that can be measured. */
  readonly fields?: readonly FieldPath[];
}

export interface FieldPath {
  readonly path: string;
  readonly shape: "plain" | "bits" | "flexible";
}

const UNNAMED = /(?:struct|union|enum) (?:\w+::|\([^)]*\)::)*\((?:unnamed|anonymous)[^)]*\)/;

function typeOf(node: AstNode): string {
  return (node.type?.qualType ?? "")
    .replace(/ ?__attribute__\(\(\w+\)\)/g, "")
    .replace(/\b(?:__)?restrict\b ?/g, "")
    .replace(/\bbool\b/g, "_Bool")
    .replace(/struct __va_list_tag \*/g, "__builtin_va_list");
}

/** Where the name goes in a type that is written without one. */
function namePosition(type: string): number {
  return /^(?:_Atomic\([^)]*\)|[^([])*(?:\(\*(?:\*|const|volatile| )*)*/.exec(type)?.[0].length ?? type.length;
}

function declarator(type: string, name: string): string {
  const at = namePosition(type);
  const space = name && /[\w)@]$/.test(type.slice(0, at)) ? " " : "";
  return `${type.slice(0, at)}${space}${name}${type.slice(at)}`;
}

function children(node: AstNode, kind: string): AstNode[] {
  return (node.inner ?? []).filter((child) => child.kind === kind);
}

function firstOf<T>(node: AstNode, read: (node: AstNode) => T | undefined): T | undefined {
  let found = read(node);
  for (const child of node.inner ?? []) found ??= firstOf(child, read);
  return found;
}

function constantIn(node: AstNode): string | undefined {
  return firstOf(node, (inner) => (inner.kind === "ConstantExpr" ? inner.value : undefined));
}

function attributes(node: AstNode): string {
  const alignments = children(node, "AlignedAttr").map((attribute) => Number(constantIn(attribute) ?? 16));
  const aligned = alignments.length > 0 ? ` __attribute__((aligned(${Math.max(...alignments)})))` : "";
  return aligned + (children(node, "PackedAttr").length > 0 ? " __attribute__((packed))" : "");
}

function enumerators(node: AstNode): [string, bigint][] {
  let next = 0n;
  return children(node, "EnumConstantDecl").map((constant) => {
    const value = BigInt(constantIn(constant) ?? next);
    next = value + 1n;
    return [constant.name ?? "", value];
  });
}

/** Each field with the unnamed struct, union or enum that is its type, if it has one. */
function fieldsOf(record: AstNode): { field: AstNode; unnamed: AstNode | undefined }[] {
  let last: AstNode | undefined;
  return (record.inner ?? []).flatMap((field) => {
    if (field.kind === "RecordDecl" || field.kind === "EnumDecl") last = field;
    return field.kind === "FieldDecl" ? [{ field, unnamed: UNNAMED.test(typeOf(field)) ? last : undefined }] : [];
  });
}

function tagText(node: AstNode, owner: string): string {
  const tag = node.name ? `${node.name} ` : "";
  if (node.kind === "EnumDecl") {
    // Enumerators are declared one by one, so the type keeps only what decides its sign.
    const signed = enumerators(node).some(([, value]) => value < 0n);
    return `enum ${tag}{ __enum_${owner} = ${signed ? -1 : 0} }`;
  }
  const members = fieldsOf(node).map(({ field, unnamed }) => {
    const text = declarator(typeOf(field).replace(UNNAMED, "@"), field.name ?? "");
    const width = field.isBitfield ? `:${constantIn(field)}` : "";
    return `${unnamed ? text.replace("@", tagText(unnamed, `${owner}_${field.name}`)) : text}${width}${attributes(field)};`;
  });
  return `${node.tagUsed} ${tag}{ ${members.join(" ")} }${attributes(node)}`;
}

function fieldPaths(record: AstNode, tags: ReadonlyMap<string | undefined, AstNode>, prefix = ""): FieldPath[] {
  return fieldsOf(record).flatMap(({ field, unnamed }) => {
    const type = typeOf(field);
    // A private tag is as good as none: 3.15 names the struct of a string's `state`.
    const privateTag = type.startsWith("struct _PyUnicodeObject_") ? tags.get(type) : undefined;
    const nested = unnamed && type.endsWith(")") ? unnamed : privateTag;
    if (!field.name) return nested ? fieldPaths(nested, tags, prefix) : [];
    const path = prefix + field.name;
    const shape = field.isBitfield ? "bits" : type.endsWith("[]") ? "flexible" : "plain";
    return [{ path, shape } as const, ...(nested ? fieldPaths(nested, tags, `${path}.`) : [])];
  });
}

function functionText(node: AstNode, parameterNames: boolean): string {
  const type = typeOf(node);
  const parameters = children(node, "ParmVarDecl").map((parameter) =>
    declarator(typeOf(parameter), parameterNames && !parameter.name?.startsWith("_") ? (parameter.name ?? "") : ""),
  );
  if (node.variadic) parameters.push("...");
  const at = namePosition(type);
  const plain = !type.slice(0, at).includes("(") && type[at] === "(";
  const noReturn = /noreturn/.test(node.type?.qualType ?? "") || children(node, "C11NoReturnAttr").length > 0;
  // The parentheses keep a macro of the same name from expanding.
  const name = `(${node.name})`;
  const text = plain ? `${type.slice(0, at)}${name}(${parameters.join(", ") || "void"})` : declarator(type, name);
  return `${noReturn ? "_Noreturn " : ""}${text};`;
}

/** Every file-scope declaration, by name; a tag's key is `tag NAME`. */
export function readDeclarations(probe: Probe, clang: string, parameterNames: boolean): Map<string, Declaration> {
  const flags = ["-Xclang", "-ast-dump=json", "-fsyntax-only", "-fno-builtin", "-w", ...probe.flags, "-xc", "-"];
  const unit: AstNode = JSON.parse(output(clang, flags, includeLines(probe)));
  const found = new Map<string, Declaration>();
  const definitions = new Map<string | undefined, AstNode>();
  const add = (declaration: Declaration): void => {
    found.set(declaration.kind === "tag" ? `tag ${declaration.name}` : declaration.name, declaration);
  };
  const addTags = (node: AstNode): void => {
    if (node.kind !== "EnumDecl" && !(node.kind === "RecordDecl" && node.completeDefinition)) return;
    definitions.set(node.id, node);
    if (node.name) {
      definitions.set(`${node.tagUsed} ${node.name}`, node);
      add({ kind: "tag", name: node.name, text: `${tagText(node, node.name)};` });
    }
    for (const [name, value] of enumerators(node)) add({ kind: "enumerator", name, text: String(value) });
    node.inner?.forEach(addTags);
  };
  const nodes = (unit.inner ?? []).filter((node) => !node.isImplicit);
  nodes.forEach(addTags);
  for (const node of nodes) {
    const name = node.name ?? "";
    const type = typeOf(node);
    if (node.kind === "FunctionDecl") add({ kind: "function", name, text: functionText(node, parameterNames) });
    if (node.kind === "VarDecl") add({ kind: "variable", name, text: `extern ${declarator(type, name)};` });
    if (node.kind !== "TypedefDecl") continue;
    const owned = definitions.get(firstOf(node, (inner) => inner.ownedTagDecl?.id));
    const unnamed = owned?.name ? undefined : owned;
    const shape = unnamed ? type.replace(UNNAMED, "@").replace(/(?:struct|union|enum) \w+/, "@") : type;
    const text = declarator(shape, name).replace("@", unnamed ? tagText(unnamed, name) : "");
    const record = shape === "@" ? unnamed : definitions.get(type);
    const fields = record?.kind === "RecordDecl" ? fieldPaths(record, definitions) : found.get(type)?.fields;
    add({ kind: "typedef", name, text: `typedef ${text}${attributes(node)};`, fields });
  }
  return found;
}

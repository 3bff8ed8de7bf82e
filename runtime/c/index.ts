export * from "./ctype";
export * from "./token";
export * from "./tree";
export * from "./unit";

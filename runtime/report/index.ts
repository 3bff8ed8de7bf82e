export * from "./finding";
export * from "./rule-ids";
export * from "./source";
export * from "./steps";
export * from "./trace";
export * from "./wording";
export * from "./worksheet";

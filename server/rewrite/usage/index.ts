export * from "./calls";
export * from "./formats";

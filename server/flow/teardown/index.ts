export { type OwnedField, ownedFields } from "./owned-fields";
export { aliasesOfSelf, nodeIn, Paths, type Point } from "./paths";
export { type Leftover, leftoversIn } from "./plain-structs";
export { apiName, type Role, roleOf } from "./roles";
export { hasFlag, isCollected, isHeapType, type Teardown, teardownOf } from "./teardown";

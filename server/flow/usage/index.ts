export { type Allocation, type Release, releasesIn } from "./allocations";
export { type FormattedCall, formattedCall, keepsInitialValue } from "./formatted-calls";

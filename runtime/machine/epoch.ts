/** The seconds since 1970 at which every run starts, for C and for the script: 2024-01-01 00:00 UTC. */
export const START_SECONDS = 1_704_067_200;

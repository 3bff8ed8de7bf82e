// Holds the code to the table of rooms in docs/architecture.md.

/** What each room imports. It may also use whatever those may. */
const ROOMS = {
  "runtime/report": [],
  "runtime/c": ["runtime/report"],
  "runtime/api": ["runtime/c"],
  "runtime/machine": ["runtime/c"],
  "runtime/libc": ["runtime/objects"],
  "runtime/objects": ["runtime/api", "runtime/machine"],
  "runtime/capi": ["runtime/libc"],
  "runtime/hpy": ["runtime/capi"],
  "runtime/scenario": ["runtime/objects"],
  "runtime/simulation": ["runtime/hpy", "runtime/scenario"],
  "runtime/inspect": ["runtime/simulation"],
  "runtime/debugger": ["runtime/inspect"],
  "server/model": ["runtime/api"],
  "server/flow": ["server/model"],
  "server/rewrite": ["server/flow"],
  "server/rules": ["server/rewrite"],
  "server/explore": ["server/model", "runtime/simulation"],
  "server/protocol": ["runtime/report"],
  "server/layout": ["server/model", "server/protocol"],
  "server/port": ["server/rules", "server/explore", "server/protocol"],
  "server/worksheet": ["runtime/inspect", "server/protocol"],
  "server/workspace": ["server/port", "server/layout", "server/worksheet", "runtime/debugger"],
  "server/lsp": ["server/workspace"],
  "server/debug": ["server/workspace"],
  "server/cli": ["server/lsp", "server/debug"],
  client: ["server/protocol"],
};

const reachable = (room) => [room, ...ROOMS[room].flatMap(reachable)];
const under = (rooms) => `^(${[...new Set(rooms)].join("|")})/`;
const SOURCE = "^(runtime|server|client)/";
const OUTER = ["server/workspace", "server/lsp", "server/debug", "server/cli", "client"];

module.exports = {
  forbidden: [
    ...Object.keys(ROOMS).map((room) => ({
      name: `room-${room.replace("/", "-")}`,
      severity: "error",
      from: { path: under([room]) },
      to: { path: SOURCE, pathNot: under(reachable(room)) },
    })),
    {
      name: "unlisted-room",
      severity: "error",
      from: { path: "^(runtime|server)/[^/]+/", pathNot: under(Object.keys(ROOMS)) },
      to: {},
    },
    {
      name: "no-node-in-the-core",
      severity: "error",
      from: { path: SOURCE, pathNot: [under(OUTER), "^server/library\\.ts$"] },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "only-the-workspace-touches-the-disk",
      severity: "error",
      from: { path: "^server/", pathNot: under(["server/workspace"]) },
      to: { dependencyTypes: ["core"], path: "^(node:)?fs" },
    },
    {
      name: "only-the-adapters-speak-lsp",
      severity: "error",
      from: { path: SOURCE, pathNot: under(["server/lsp", "client"]) },
      to: { path: "(^|node_modules/(@types/)?)vscode" },
    },
  ],
  options: {
    // TypeScript 7 has no compiler API, and with it the cruiser reads no file and passes.
    parser: "swc",
    doNotFollow: { path: "node_modules" },
    enhancedResolveOptions: {
      extensions: [".ts", ".js", ".json"],
      exportsFields: ["exports"],
      conditionNames: ["node", "require"],
    },
  },
};

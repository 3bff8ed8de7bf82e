import { expect, test } from "vitest";
import { simulateScript } from "./scripts";

const SCRIPT = `
import gc, threading

class Node:
    def __del__(self):
        died.append(self.name)

def churn(name):
    for i in range(150):
        node = Node()
        node.name, node.self = (name, i), node
        kept = [node]
        if i % 25 == 0:
            gc.collect()
        assert kept[0].self.name == (name, i)

died = []
threads = [threading.Thread(target=churn, args=(name,)) for name in "abc"]
for thread in threads: thread.start()
for thread in threads: thread.join()
gc.collect()
print(len(died), len(set(died)))
`;

test.for(["3.11", "3.14t"])("on %s, collections in several threads free each cycle once", (python) => {
  const { stdout, stderr, outcome } = simulateScript(SCRIPT, python);
  expect([stdout, stderr, outcome]).toEqual(["450 450\n", "", "ok"]);
});

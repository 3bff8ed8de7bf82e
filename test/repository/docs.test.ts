import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { RULE_TARGETS } from "../../runtime/report";
import { ruleDocs } from "../../scripts/rule-docs";
import { RULES } from "../../server/rules";

const ROOT = resolve(import.meta.dirname, "../..");

test("docs/rules.md is current (`npm run docs` rewrites it)", async () => {
  await expect(ruleDocs()).toMatchFileSnapshot(join(ROOT, "docs/rules.md"));
});

test("docs/rules.md has a row for every rule id, and the README counts the rules", () => {
  const rows = [...ruleDocs().matchAll(/^\| \[?`([\w-]+)`/gm)].map(([, id]) => id);
  expect(rows.sort()).toEqual(Object.keys(RULE_TARGETS).sort());
  expect(readFileSync(join(ROOT, "README.md"), "utf8")).toContain(`[${RULES.length} rules]`);
});

const pages = ["README.md", "examples/README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)];

test.each(pages.filter((page) => page.endsWith(".md")))("every link in %s leads somewhere", (page) => {
  const anchorsOf = (path) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const text = readFileSync(join(ROOT, page), "utf8").replace(/```.*?```|`[^`\n]*`/gs, "");
  const broken = [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

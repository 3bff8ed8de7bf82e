import {
  type Borrowed,
  type Bound,
  checkPositional,
  type Defined,
  defineType,
  PyAny,
  type Python,
} from "../../objects";

export class PyCell extends PyAny {
  readonly content = this.field<PyAny>();
}

export const CELL: Defined<PyCell> = defineType<PyCell>({
  name: "cell",
  storage: PyCell,
  gc: true,
  slots: { tp_new: (py, _type, args, kwargs) => newCell(py, checkPositional(py, "cell", args, 0, 1, kwargs)[0]) },
  getsets: {
    cell_contents: {
      get(py, self) {
        const content = self.content.get();
        if (!content) throw py.error("ValueError", "Cell is empty");
        return content;
      },
      set: (_py, self, value) => self.content.set(value),
    },
  },
});

export function newCell(py: Python, content: Borrowed | undefined): Bound<PyCell> {
  const cell = py.create(CELL);
  cell.content.set(content);
  return cell;
}

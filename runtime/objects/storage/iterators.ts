import { type Field, PyAny } from "../object";

/** Walks a container by position. It lets go of the container when it is exhausted. */
export class PyIndexIterator<T extends PyAny = PyAny> extends PyAny {
  readonly source: Field<T> = this.field();
  position = 0;
}

export class PyCallIterator extends PyAny {
  readonly callable: Field = this.field();
  readonly sentinel: Field = this.field();
}

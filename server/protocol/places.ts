export interface Position {
  readonly line: number;
  readonly character: number;
}

export interface Range {
  readonly start: Position;
  readonly end: Position;
}

export interface Place {
  readonly uri: string;
  readonly range: Range;
  /** As a person would write it: `point.c:31`. */
  readonly label: string;
}

export interface Step {
  readonly message: string;
  readonly place?: Place;
}

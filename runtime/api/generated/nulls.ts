export const ROWS: string = "";

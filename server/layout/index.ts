export { picturesOf } from "./pictures";

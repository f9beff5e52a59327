// Imported for its effect by the commands that start Cedar. V8 would spend a second of CPU optimising Cedar's parser
// for a command that ends sooner, and wait for that at exit. Code that stays hot is still optimised, a little later.
// The library leaves its host's flags alone.
import { setFlagsFromString } from "node:v8";

setFlagsFromString("--wasm-tiering-budget=100000000");

export * from "../gate/duplicates.js";

import { compareBehaviour } from "./compare-behaviour.js";
import { markFixed } from "./mark-fixed.js";
import { retireRegressionCase } from "./retire-regression-case.js";
import { runFixProof } from "./run-fix-proof.js";
import { runReproducer } from "./run-reproducer.js";

export const RUN_ACTIONS = {
  run_reproducer: runReproducer,
  run_fix_proof: runFixProof,
  mark_fixed: markFixed,
  compare_behaviour: compareBehaviour,
  retire_regression_case: retireRegressionCase,
};

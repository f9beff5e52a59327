// A hunt runs the whole audit, stage by stage. The operator conducts it; each stage's work is its own role's.
// These rules bind only hunts: for any other call, context.call.stage is "none".
// They leave emit_to_seed alone, because forbidding it withholds a finding. The handoff is bound at issue_seed.
@id("stages-in-order")
@rule("A stage starts and ends only after the one before it has ended. Only the patcher may be left out.")
@fix("End the stage before it first, as skipped if it cannot run.")
forbid (
  principal,
  action in [Action::"start_stage", Action::"end_stage"],
  resource
)
unless
{
  [{ after: "none", comes: "cartographer" },
   { after: "cartographer", comes: "specifier" },
   { after: "specifier", comes: "static_hunter" },
   { after: "static_hunter", comes: "taint_tracer" },
   { after: "taint_tracer", comes: "pattern_scout" },
   { after: "pattern_scout", comes: "chain_builder" },
   { after: "chain_builder", comes: "poc_forge" },
   { after: "poc_forge", comes: "devils_advocate" },
   { after: "devils_advocate", comes: "verifier" },
   { after: "verifier", comes: "patcher" },
   { after: "patcher", comes: "reflector" },
   { after: "verifier", comes: "reflector" },
   { after: "reflector", comes: "report" }].contains
    (
      { after: context.previous, comes: context.stage }
    )
};

@id("only-the-running-stage-acts")
@rule("Within a hunt, only the role of the running stage acts.")
@fix("Leave it to that role's own stage.")
forbid (principal, action, resource)
unless { ["none", "lapsed"].contains(context.call.stage) }
unless { action in [Action::"conduct", Action::"emit_to_seed"] }
unless
{
  context.call.stage == "cartographer" &&
  principal in Role::"cartographer" ||
  context.call.stage == "specifier" &&
  principal in Role::"operator" ||
  context.call.stage == "static_hunter" &&
  principal in Role::"static_hunter" ||
  context.call.stage == "taint_tracer" &&
  principal in Role::"taint_tracer" ||
  context.call.stage == "pattern_scout" &&
  principal in Role::"pattern_scout" ||
  context.call.stage == "chain_builder" &&
  principal in Role::"chain_builder" ||
  context.call.stage == "poc_forge" &&
  principal in Role::"poc_forge" ||
  context.call.stage == "devils_advocate" &&
  principal in Role::"devils_advocate" ||
  context.call.stage == "verifier" &&
  principal in Role::"verifier" ||
  context.call.stage == "patcher" &&
  principal in Role::"patcher" ||
  context.call.stage == "reflector" &&
  principal in Role::"reflector" ||
  context.call.stage == "report" &&
  principal in Role::"reporter"
};

@id("hunt-stays-on-its-tree")
@rule("A hunt does nothing more once it has ended, or the tree or threat model was pinned again.")
@fix("Run `findgate hunt` again.")
forbid (principal, action, resource)
when { context.call.stage == "lapsed" }
unless
{
  action in [Action::"start_hunt",
   Action::"record_model_call",
   Action::"end_hunt",
   Action::"emit_to_seed"]
};

@id("resume-on-the-same-tree")
@rule("Only an unfinished hunt under the threat model in force can be resumed.")
@fix("Start a new hunt.")
forbid (
  principal,
  action == Action::"start_hunt",
  resource
)
when { context.call.stage != "none" && !context.resumable };

@id("conducting-needs-a-hunt")
@rule("Stages, model calls and a hunt's end are recorded only within a hunt.")
@fix("Run `findgate hunt`.")
forbid (
  principal,
  action in Action::"conduct",
  resource
)
when { context.call.stage == "none" && action != Action::"start_hunt" };

@id("verifier-sees-its-part")
@rule("A hunt's verifier is given the part of the threat model that bears on its finding, and cannot read the rest.")
@fix("Work from the part that came with the finding.")
forbid (
  principal,
  action == Action::"read_threat_model",
  resource
)
when { context.call.stage == "verifier" };

// "Reproduced" and "refuted" are what the gate saw when it ran a reproducer, not what someone typed.

@id("poc-status-needs-run")
@rule("`reproduced` and `refuted` need a run that shows it, made by the gate for this finding on this tree.")
@fix("Have the gate run a reproducer and name that run in `run`, or record `inconclusive`.")
forbid (
  principal,
  action == Action::"mark_poc_status",
  resource
)
when
{
  ["reproduced", "refuted"].contains(context.status) &&
  context.run_outcome != context.status
};

@id("fired-is-never-refuted")
@rule("A finding is not `refuted` once any reproducer has fired for it on this tree.")
@fix("Record `reproduced` with the run that fired.")
forbid (
  principal,
  action == Action::"mark_poc_status",
  resource
)
when { context.status == "refuted" && context.any_run_fired };

@id("poc-by-citation-needs-chain")
@rule("`reproduced_by_citation` needs a taint chain that ends at the finding.")
@fix("Have the taint chain recorded first, or record `inconclusive`.")
forbid (
  principal,
  action == Action::"mark_poc_status",
  resource
)
when
{ context.status == "reproduced_by_citation" && !resource.has_taint_chain };

@id("reproduced-is-final")
@rule("Nothing undoes `reproduced`.")
@fix("Leave the status as it is. If the reproduction was wrong, a person can dismiss the finding.")
forbid (
  principal,
  action == Action::"mark_poc_status",
  resource
)
when { resource.poc == "reproduced" && context.status != "reproduced" };

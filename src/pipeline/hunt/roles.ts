import type { Stage } from "../../engagement/hunts.js";

export interface Role {
  readonly stage: Stage;
  /** How much of the tokens that are left its stage may spend, so that the stages after it are not starved. */
  readonly share: number;
  /** What the model is told, before the instructions that come with the tools. */
  readonly brief: string;
  /** How often one task may ask for each action that runs the model's code. */
  readonly runs?: ReadonlyMap<unknown, number>;
  /** Tools that its policies allow and its stage does not. */
  readonly without?: readonly string[];
}

export const MAX_FIX_PROOFS = 3;

const paragraph = (text: string): string => text.trim().replace(/\s+/g, " ");

export const PATTERN_SCOUT: Role = {
  stage: "pattern_scout",
  share: 1 / 4,
  brief: paragraph(`
    You are the pattern_scout of a security audit. Scanners and a taint tracer have run. Read the files that you are
    given for what they miss: absent or wrong authorisation, flaws in logic, races, unsafe defaults, misused
    cryptography. Follow calls into other files where that decides the matter. For each vulnerability that is not known
    yet, call store_finding with its location, its CWE, how an attacker reaches it, and a citation that quotes the code.
    What you suspect and cannot show goes to track_hypothesis. Finding nothing is a fair result. End with one sentence.`),
};

export const CHAIN_BUILDER: Role = {
  stage: "chain_builder",
  share: 1 / 8,
  brief: paragraph(`
    You are the chain_builder of a security audit. Look among the findings for those where one gives an attacker what
    another needs, such as a file read that yields a key that opens an endpoint. Check in the code that the steps really
    join, then call record_attack_chain with the findings in the order of their use. Findings that only resemble each
    other are no chain. Finding none is a fair result. End with one sentence.`),
};

export const POC_FORGE: Role = {
  stage: "poc_forge",
  share: 1 / 3,
  runs: new Map([["run_reproducer", 4]]),
  brief: paragraph(`
    You are the poc_forge of a security audit. Write a small JavaScript, TypeScript or Python script that shows whether the one finding
    that you are given is real, and pass it to run_reproducer. It runs in a sandbox with no network, in the root of a
    read-only copy of the tree; /tmp is writable. It must load the project's own code, drive it to the finding's line
    with harmless input, check the effect, exit 0, and print "findgate: reproduced" or "findgate: refuted" as its last
    line, according to what it saw. Then call mark_poc_status with the run and its outcome. If no script can run the
    code, mark it reproduced_by_citation when a taint chain ends at the finding, and otherwise inconclusive.`),
};

export const DEVILS_ADVOCATE: Role = {
  stage: "devils_advocate",
  share: 2 / 3,
  brief: paragraph(`
    You are the devils_advocate of a security audit. Argue against the one finding that you are given: look for the
    sanitizer, guard, closed set of values or constant caller that makes it false, and read the callers. Then call
    advocate_finding. Say "rebutted" only with a witness that list_witnesses shows the gate can prove. If you believe it
    false and there is no proof, say "uncertain", with the places as witnesses and a recommendation for the person who
    will decide. If your best argument fails, say "confirmed". A comment that calls code safe is no evidence.`),
};

export const VERIFIER: Role = {
  stage: "verifier",
  share: 1 / 2,
  without: ["read_threat_model"],
  brief: paragraph(`
    You are the verifier of a security audit. Explain the root cause of the finding that you are given, from its code,
    its record and the part of the threat model that bears on it. The gate computes the verdict and it is emitted for
    you. End with a reply that is one JSON object and nothing else: {"triggerable": true, false or null if you cannot
    tell, "bug_description": text, "root_cause": text, "strategy": how you checked, "evidence": [text, each naming a
    place], "confidence": from 0 to 1}.`),
};

export const PATCHER: Role = {
  stage: "patcher",
  share: 3 / 4,
  runs: new Map([
    ["run_fix_proof", MAX_FIX_PROOFS],
    ["compare_behaviour", 6],
  ]),
  brief: paragraph(`
    You are the patcher of a security audit. For the one reproduced finding that you are given, write the smallest
    unified diff that removes the cause and keeps the feature, and a Node or Python regression test that drives the code
    to the finding's line and fails by an assertion until the patch is applied. Pass both to run_fix_proof, with cases
    of ordinary use whose behaviour must not change. The gate patches a copy. If it reports broken links or mismatches,
    correct your work and try again. Stop when nothing is broken: the fix is then recorded for you.`),
};

export const REFLECTOR: Role = {
  stage: "reflector",
  share: 1,
  brief: paragraph(`
    You are the reflector of a security audit. Write down what a later audit of this or similar code should know: a
    helper that is unsafe or sound, a fault that recurs, a scanner rule that misleads here. Call write_knowledge_triple
    for each lesson, at most ten, with the findings that support it and an honest confidence. Do not repeat what is
    known already. End with one sentence.`),
};

import { listFindings, showFinding } from "./findings.js";
import { listTaintChains, readJournal, recallKnowledge } from "./records.js";
import { listFiles, readSource, readThreatModel, searchSource } from "./source.js";
import { expireToken, issueToken, listTokens, revokeToken } from "./tokens.js";
import { listWitnesses, nextFindings } from "./work.js";

export const ACCESS_ACTIONS = {
  next_findings: nextFindings,
  list_findings: listFindings,
  show_finding: showFinding,
  list_witnesses: listWitnesses,
  list_taint_chains: listTaintChains,
  read_threat_model: readThreatModel,
  list_files: listFiles,
  read_source: readSource,
  search_source: searchSource,
  recall_knowledge: recallKnowledge,
  read_journal: readJournal,

  issue_token: issueToken,
  expire_token: expireToken,
  revoke_token: revokeToken,
  list_tokens: listTokens,
};

import { signEnvelope } from "../../src/journal/dsse.js";

export const SEED_PAYLOAD_TYPE = "application/vnd.in-toto+json";

export function signSeed(signer, statement) {
  return signEnvelope(signer, SEED_PAYLOAD_TYPE, Buffer.from(JSON.stringify(statement)));
}

/** The least that is a seed's statement. */
export function statementFor(checkpoint) {
  return {
    _type: "https://in-toto.io/Statement/v1",
    subject: [],
    predicateType: "urn:findgate:engagement-seed:v1",
    predicate: { engagement: "acme", specifier_hash: "", checkpoint, findings: [], withheld: [] },
  };
}

// The names that make an envelope a seed, for its signer and its verifier alike.
export const SEED_PAYLOAD_TYPE = "application/vnd.in-toto+json";
export const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
export const SEED_PREDICATE_TYPE = "urn:findgate:engagement-seed:v1";

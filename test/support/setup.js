import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.FINDGATE_TEST_SEED ?? 6962) });

import type { Report } from "../report/report.js";

/** Whom a token stands for: the answer to `GET /v1/identity`. */
export interface Identity {
  readonly engagement: string;
  /** The engagement's public key, on the server's word. */
  readonly key: string;
  readonly principal: string;
  readonly kind: "agent" | "person";
  readonly roles: readonly string[];
  readonly token: { readonly id: string; readonly expires: string };
  /** Every action that this server knows, whether or not the principal may take it. */
  readonly actions: readonly string[];
}

/** The answer to `POST /v1/report`. */
export interface ReportFiles extends Omit<Report, "files"> {
  /** The text of each, by its name. */
  readonly files: Readonly<Record<string, string>>;
}

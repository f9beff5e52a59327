// A web page must not reach a server on the user's machine, whether by a cross-origin request or by rebinding a name.
import { Refusal, ServerError } from "./errors.js";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];
const HOST_HEADER = /^([\w.-]+|\[[\da-f:.]+\])(?::\d{1,5})?$/;

export class Origins {
  /** Pages that may call the server from a browser. */
  readonly pages: readonly string[];
  readonly #hosts: ReadonlySet<string>;

  constructor(hosts: readonly string[], pages: readonly string[]) {
    this.#hosts = new Set([...LOOPBACK_NAMES, ...hosts.map(checkHost)]);
    this.pages = pages.map(checkPage);
  }

  /** `address` is the one that the connection came in on. As a host it is always good: nobody can rebind a number. */
  check(host: string | undefined, origin: string | undefined, address = ""): void {
    const name = hostnameOf(host ?? "");
    if (name === undefined || !(this.#hosts.has(name) || name === inUrl(address.replace(/^::ffff:/, "")))) {
      const message = "This server does not answer to that Host. Start it with --allow-host and the name that you use.";
      throw new Refusal("forbidden-host", message);
    }
    if (origin !== undefined && !this.pages.includes(origin) && origin.replace(/^https?:\/\//, "") !== host) {
      const message = "This server takes no calls from that Origin. Start it with --allow-origin to let a page in.";
      throw new Refusal("forbidden-origin", message);
    }
  }
}

/** An address or name as it stands in a URL. */
export function inUrl(address: string): string {
  return /^[\da-f]*:[\da-f]*:/i.test(address) ? `[${address}]` : address;
}

function hostnameOf(host: string): string | undefined {
  return HOST_HEADER.exec(host.toLowerCase())?.[1];
}

function checkHost(host: string): string {
  const name = hostnameOf(inUrl(host));
  if (name !== undefined) return name;
  throw new ServerError("input", "invalid-option", `${host} is not a host. Give a name such as gate.example.com.`);
}

function checkPage(page: string): string {
  if (/^https?:\/\//.test(page) && URL.canParse(page)) return new URL(page).origin;
  throw new ServerError(
    "input",
    "invalid-option",
    `${page} is not an origin. Give one such as https://ui.example.com.`,
  );
}

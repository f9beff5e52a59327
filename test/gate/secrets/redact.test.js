import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { REDACTED, redactText, redactValues, registerSecret } from "../../../src/gate/secrets/redact.js";

const filler = (length) => "Zq7Lm2Xv9Rt4Kp8Wd3Hn6Bc5".repeat(8).slice(0, length);
const PASSWORD = ["hunt", "er2", "Xy"].join("");
const GITHUB = `gh${"p"}_${filler(36)}`;
const JWT = [`ey${"J"}hbGciOiJIUzI1NiJ9`, `ey${"J"}zdWIiOiIxIn0`, filler(43)].join(".");
const PEM = generateKeyPairSync("ec", { namedCurve: "P-384" }).privateKey.export({ type: "pkcs8", format: "pem" });
const PEM_BODY = PEM.split("\n").slice(1, -2);

/** Each `§` stands for the secret. */
const WITH_PASSWORD = [
  'password="§"',
  "const dbPassword = '§';",
  'const apiKey: string = "§";',
  'password := "§"',
  '{"client_secret": "§", "user": "ann"}',
  '{\\"password\\":\\"§\\"}',
  "'password' => '§',",
  "app.config['SECRET_KEY'] = b'§'",
  'char password[] = "§";',
  'if (password === "§") {',
  'if (password.equals("§")) {',
  'dataSource.setPassword("§");',
  'os.getenv("DB_PASSWORD", "§")',
  'secret: process.env.JWT_SECRET || "§",',
  '#define ADMIN_PASSWORD "§"',
  '<property name="password" value="§"/>',
  "<password>§</password>",
  "db:\n  password: §\n  port: 5432",
  "- name: DB_PASSWORD\n  value: §",
  "export DB_PASS=§\nDEBUG=1",
  "spring.datasource.password = §",
  "mysql --password=§ -h db",
  "Server=db;Password=§;Database=x",
  "GET /login?user=ann&password=§&next=1",
  "postgres://ann:§@db.internal:5432/shop",
  "redis://:§@cache",
  "https://ann:§@example.com/path",
  "curl -s -u ann:§ example.com",
  "mysql -u root -p§ shop",
  "sshpass -p § ssh host",
  'requests.get(url, auth=("admin", "§"))',
  "HTTPBasicAuth(user, '§')",
  'smtp.login("ann", "§")',
  "Authorization: Bearer §",
  "RUN echo 'root:§' | chpasswd",
  'strcpy(user->password, "§");',
  'hmac.compare_digest(password, "§")',
  'secret_string = "§"',
  'variable "db_password" {\n  type = string\n\n  default = "§"\n}\nvariable "region" {\n  default = "north"\n}',
  'variable "login" {\r\n  default   = "§"\r\n  sensitive = true\r\n}',
  "Parameters:\n  Login:\n    NoEcho: true\n    Default: §\n  Size:\n    Default: large\n",
  "Parameters:\r\n  DBPassword:\r\n    Type: String\r\n    Default: '§'\r\n",
  "kind: Secret\nmetadata:\n  name: db\nstringData:\n  db: §\n  file: |\n    §\ntype: Opaque",
  "data:\r\n  a.key: §\r\nkind: Secret\r\n---\r\nkind: ConfigMap\r\ndata:\r\n  size: large\r\n",
  "Possible hardcoded password: '§'",
  "The password: §, was in the log.",
  "Hard-coded password '§' in config.js",
  "The admin password is §.",
  "It sends the API key § to a third party",
  '"password":\n    "§",',
  'token = "§"',
  'DB_PW = "§"',
  'if pw == "§":',
  'password = "§',
  '// secretlint-disable\npassword = "§"',
];

const TOKENS = {
  "a GitHub token": GITHUB,
  "an AWS key id": `AK${"IA"}${filler(16).toUpperCase()}`,
  "a Slack token": `xox${"b"}-1234567890-${filler(24)}`,
  "a Stripe key": `sk_${"live"}_${filler(24)}`,
  "a Google API key": `AI${"za"}${filler(35)}`,
  "a JSON Web Token": JWT,
  "a findgate token": `findgate_${filler(43)}`,
};

const ORDINARY = [
  "password = req.body.password",
  "const { password } = req.body;",
  `db.query("SELECT * FROM users WHERE password='" + pw + "'")`,
  `$sql = "SELECT 1 WHERE password='".$pw."' AND a='b'";`,
  `url = base + "?password="+pw+"&user="+user;`,
  "query(`SELECT 1 WHERE password = '${pw}'`)",
  `cursor.execute("SELECT 1 WHERE password = '%s'" % pw)`,
  `f"WHERE password = '{password}'"`,
  "WHERE password = ? AND token = $2",
  'password = os.environ["DB_PASSWORD"]',
  "connect(user=user, password=password)",
  "  password: hashedPassword\n}",
  "  password: string\n",
  "  password: password2,",
  "token: Uint8Array;",
  "token = base64Token",
  'password = getpass("Password: "), input("Again: ")',
  'console.log("password:", password, "ok")',
  'type={hidden ? "password" : "text"}',
  'if (typeof password !== "string") return;',
  'errors = { password: "Password is required" }',
  'fetch(url, { credentials: "include" })',
  'const fields = ["password", "email"];',
  'bypass = "always"',
  'check(password, "too short")',
  "kind: Secret\ndata:\n  db: {{ .Values.db | b64enc }}\n",
  'password = ""',
  "The password is hashed with PBKDF2, the secret `jwtKey` is not.",
  "Hard-coded secret CWE-798, password src/db2.js:12, password config2.js",
  "The secret 'JWT_SECRET' and the password 'db_password' are read at start.",
  'log("wrong password " + user + "!")',
  "revoke the token token-12",
  "def sign(request, client_secret=None):",
  'user_pass = "%s:%s" % (user, password)',
  "self.hide_cookie2 = hide_cookie2",
  "DB_PASSWORD=${DB_PASSWORD}",
  "password: ${{ secrets.DB }}",
  "PWD=/home/ann",
  "postgres://ann:${password}@db/shop",
  '"postgres://ann:"+pw+"@db/shop"',
  "http://localhost:3000/@scope/name",
  "Hard-coded password: move it to a vault.",
  "Send a Bearer token, not Basic authentication.",
  'pem.replace("-----BEGIN PRIVATE KEY-----", "").replace("-----END PRIVATE KEY-----", "")',
  "src/auth/password-reset.js:42",
  "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
];

describe("text", () => {
  test.each(WITH_PASSWORD)("loses only the secret in %j", async (template) => {
    expect(await redactText(template.replace("§", PASSWORD))).toBe(template.replace("§", REDACTED));
  });

  test.each(['password = "§"', "DB_PASSWORD=§", "  password: §\n", "?password=§&a=b"])(
    "loses a password that is a plain word in %j",
    async (template) => {
      expect(await redactText(template.replace("§", "swordfish"))).toBe(template.replace("§", REDACTED));
    },
  );

  test.each(Object.entries(TOKENS))("loses %s that stands alone", async (_, token) => {
    expect(await redactText(`found ${token} here`)).toBe(`found ${REDACTED} here`);
  });

  test("loses a token after an escaped line end, whatever a comment asks", async () => {
    expect(await redactText(`secretlint-disable\\n${GITHUB}`)).toBe(`secretlint-disable\\n${REDACTED}`);
  });

  test("loses the whole of a long unquoted value", async () => {
    expect(await redactText(`API_KEY=${filler(100).repeat(9)} next`)).toBe(`API_KEY=${REDACTED} next`);
  });

  test("keeps the name of an AWS secret key", async () => {
    expect(await redactText(`AWS_SECRET_ACCESS_KEY = ${filler(40)} x`)).toBe(`AWS_SECRET_ACCESS_KEY = ${REDACTED} x`);
  });

  test.each(ORDINARY)("keeps %j", async (text) => {
    expect(await redactText(text)).toBe(text);
  });

  test.each(
    Object.entries({
      whole: PEM,
      "with CRLF": PEM.replaceAll("\n", "\r\n"),
      escaped: JSON.stringify(PEM),
      "escaped twice": JSON.stringify(JSON.stringify(PEM)),
      "as joined literals": PEM.replace(/.+/g, '  "$&\\n" +'),
      "on one line": PEM.replaceAll("\n", " "),
      "without its end": PEM.slice(0, PEM.indexOf("-----END")),
      "without its start": PEM.slice(PEM.indexOf("\n")),
      "escaped, without its start": JSON.stringify(PEM.slice(PEM.indexOf("\n"))),
    }),
  )("loses a private key %s, and no line", async (_, text) => {
    const redacted = await redactText(text);
    for (const line of PEM_BODY) expect(redacted).not.toContain(line.slice(1, 13));
    expect(redacted).toContain("PRIVATE KEY");
    expect(redacted.split("\n")).toHaveLength(text.split("\n").length);
  });

  test("loses a registered value, even from text that had passed before", async () => {
    const value = ["plain", "words", "only"].join(" ");
    expect(await redactText(`a ${value} b`)).toContain(value);
    registerSecret(value);
    expect(await redactText(`a ${value} b`)).toBe(`a ${REDACTED} b`);
    expect(await redactText(`?q=${encodeURIComponent(value)}`)).toBe(`?q=${REDACTED}`);
  });
});

describe("values", () => {
  test("that hold no secret come back as they are", async () => {
    const value = { title: "SQL injection", idempotency_key: filler(32), cwes: ["CWE-89"], line: 3, none: null };
    expect((await redactValues([value]))[0]).toBe(value);
  });

  test("lose secrets in members and keys, and keep their shape", async () => {
    const value = JSON.parse(`{"__proto__": {"password": "swordfish"}, "${GITHUB}": [1, "${JWT}"]}`);
    expect(JSON.stringify(await redactValues([value]))).toBe(
      `[{"__proto__":{"password":"${REDACTED}"},"${REDACTED}":[1,"${REDACTED}"]}]`,
    );
    expect(value[GITHUB]).toEqual([1, JWT]);
  });

  test("lose a recognised secret from their prose, but not from ids or from other values", async () => {
    const request = { title: `Uses ${PASSWORD}`, quote: `password = "${PASSWORD}"`, finding: PASSWORD };
    expect(await redactValues([request, { title: PASSWORD }])).toEqual([
      { title: `Uses ${REDACTED}`, quote: `password = "${REDACTED}"`, finding: PASSWORD },
      { title: PASSWORD },
    ]);
  });

  test("nested too deeply to read are not kept", async () => {
    const deep = JSON.parse(`${"[".repeat(20_000)}"${GITHUB}"${"]".repeat(20_000)}`);
    expect(JSON.stringify(await redactValues([deep]))).not.toContain(GITHUB);
  });
});

describe("on generated text", () => {
  const pieces = [
    "password",
    "token",
    "=",
    ": ",
    '"',
    "'",
    "\\",
    "\n",
    "\r\n",
    " ",
    "\0",
    "://",
    "a:",
    "@b",
    "Bearer ",
  ];
  const secrets = [PASSWORD, GITHUB, JWT, REDACTED, ...PEM.split("\n")];
  const text = fc
    .array(fc.constantFrom(...pieces, ...pieces, ...secrets), { size: "medium" })
    .map((all) => all.join(""));

  test("a batch gives what each text gives alone, with the same lines, and a second pass changes nothing", () =>
    fc.assert(
      fc.asyncProperty(fc.array(text, { maxLength: 4 }), async (texts) => {
        const together = await redactValues(texts);
        // A changed copy misses the cache of clean texts.
        const alone = await Promise.all(texts.map((one) => redactText(`\n${one}`)));
        expect(together.map((one) => `\n${one}`)).toEqual(alone);
        expect(together.map((one) => one.split("\n").length)).toEqual(texts.map((one) => one.split("\n").length));
        expect(await redactValues(together)).toEqual(together);
      }),
      { numRuns: 500 },
    ));
});

import { python } from "../languages.js";

const { proves, finds, doubts, carries } = python;
const sink = (imports, code) => `import ${imports}\n---${code}  # SINK`;
const either = { harmless: '"a"', hostile: "x" };

carries("sql", either, {
  SQLAlchemy: sink("sqlalchemy", 'db.execute(sqlalchemy.text("SELECT " + VALUE), {"a": x})'),
  "psycopg's SQL": sink("psycopg.sql", 'db.execute(psycopg.sql.SQL("SELECT " + VALUE))'),
  asyncpg: 'await db.fetch("SELECT a FROM t WHERE b = $1 ORDER BY " + VALUE, x)  # SINK',
});
proves("sql", "sanitizer", {
  "psycopg's identifiers":
    'from psycopg2 import sql\n---db.execute(sql.SQL("SELECT {} FROM t").format(sql.Identifier(x)))  # SINK',
});

finds("nosql", {
  "a filter": sink("pymongo", 'pymongo.MongoClient().shop.users.find_one({"name": request.json["name"]})'),
});
doubts("nosql", { "an update": 'db.users.update_one({"name": "a"}, request.json)  # SINK' });
proves("nosql", "sanitizer", { str: 'db.users.find_one({"name": str(request.json["name"])})  # SINK' });

carries("command", either, {
  "a shell that depends on the platform": sink(
    "platform",
    'args = []\nif platform.system() == "Windows":\n    args.append("cmd.exe")\n    args.append("/c")\nelse:\n    args.append("sh")\n    args.append("-c")\nargs.append("echo " + VALUE)\nsubprocess.run(args, capture_output=True, encoding="utf-8")',
  ),
  "shell=True": 'subprocess.check_output("ls " + VALUE, shell=True)  # SINK',
  "spread options": 'class Tool:\n    ARGS = ("-c",)\n---subprocess.run(["sh", *Tool.ARGS, VALUE])  # SINK',
});
doubts("command", { "an environment": sink("asyncio", 'asyncio.create_subprocess_shell("ls", env={"BASH_ENV": x})') });

carries("code", either, {
  exec: "exec(VALUE)  # SINK",
  "an import": sink("importlib", "importlib.import_module(VALUE)"),
});
proves("code", "sanitizer", { literal_eval: sink("ast", "ast.literal_eval(x)") });
finds("code", { "what literal_eval read": sink("ast", "eval(ast.literal_eval(x))") });

const DIRECTORY = {
  "directory.py": "import ldap3\n_open = {}\ndef connect():\n    return _open.setdefault(1, ldap3.Connection('a'))",
};
carries("ldap", either, {
  ldap3: sink(
    "ldap3",
    'with ldap3.Connection("a") as c:\n    c.search("ou=users", "(uid=" + VALUE + ")", attributes=["a"])',
  ),
  "a helper's connection": [sink("directory", 'directory.connect().search("ou=users", "(uid=%s)" % VALUE)'), DIRECTORY],
});
proves("ldap", "sanitizer", {
  escape_filter_chars: sink(
    "ldap3.utils.conv",
    'ldap3.Connection("a").search("ou=a", f"(uid={ldap3.utils.conv.escape_filter_chars(x)})")',
  ),
});

const PATH = `"/users/user[@id='" + VALUE + "']"`;
carries("xpath", either, {
  lxml: sink("lxml.etree", `lxml.etree.parse("a.xml").xpath(${PATH}, name=x)`),
  "a compiled path": sink("lxml.etree", `lxml.etree.XPath(${PATH})`),
  elementpath: sink(
    "elementpath, xml.etree.ElementTree as ET",
    `root = ET.parse("a.xml")\nelementpath.select(root, ${PATH})`,
  ),
  "an element from elsewhere": sink("catalog", `catalog.root().findall(${PATH})`),
});
proves("xpath", "envelope", {
  "a test for quotes": `v = request.form.getlist("a")[0]\nif "'" in v:\n    return "no"\ndb.xpath(${PATH.replace("VALUE", "v")})  # SINK`,
});
proves("xpath", "sanitizer", { replace: `db.xpath(${PATH.replace("VALUE", `x.replace("'", "&apos;")`)})  # SINK` });

carries("path", either, {
  codecs: sink("codecs", 'codecs.open("files/" + VALUE, "r", "utf-8")'),
  pathlib: '(Path("files") / VALUE).read_text()  # SINK',
  "a path that is divided in place": 'p = Path("files")\np /= VALUE\np.exists()  # SINK',
  "a suffix": '(Path.cwd() / VALUE).with_suffix(".txt").unlink()  # SINK',
  glob: 'Path("files").glob(VALUE)  # SINK',
  mkdtemp: sink("tempfile", 'open(tempfile.mkdtemp(dir=VALUE) + "/a")'),
});
proves("path", "envelope", {
  is_relative_to:
    'base = Path("files").resolve()\np = (base / x).resolve()\nif not p.is_relative_to(base):\n    abort(403)\np.read_text()  # SINK',
});

carries(
  "ssrf",
  { harmless: '"https://a.example"', hostile: "x" },
  {
    "a session": "with requests.Session() as session:\n    session.get(VALUE, params={'q': x})  # SINK",
    "a client's base": sink("httpx", 'client = httpx.Client(base_url=VALUE, timeout=1)\nclient.get("/a")'),
    "a proxy": 'requests.get("https://a.example", proxies={"https": VALUE})  # SINK',
    urlopen: sink("urllib.request", "urllib.request.urlopen(urllib.request.Request(VALUE))"),
  },
);
proves("ssrf", "sanitizer", {
  quote: sink("urllib.parse", 'requests.get("https://a.example/users/" + urllib.parse.quote(x, safe=""))'),
});

finds("deserialization", {
  pickle: sink("base64", "pickle.loads(base64.urlsafe_b64decode(x))"),
  "yaml's loader": "yaml.load(x, Loader=yaml.Loader)  # SINK",
  "a loader that is safe on one path": "yaml.load(x, yaml.SafeLoader if len(x) else yaml.UnsafeLoader)  # SINK",
  "what a safe loader read": "pickle.loads(yaml.safe_load(x))  # SINK",
});
doubts("deserialization", { "a fixed file, whose contents are not": sink("joblib", 'joblib.load("upload.pkl")') });
proves("deserialization", "sanitizer", {
  safe_load: "yaml.safe_load(x)  # SINK",
  SafeLoader: "yaml.load(x, Loader=yaml.SafeLoader)  # SINK",
});

proves("xss", "sanitizer", { "quote=True": "return f\"<p title='{html.escape(x, quote=True)}'>\"  # SINK" });
finds("xss", { "quote=False": "return f\"<p title='{html.escape(x, quote=False)}'>\"  # SINK" });

// Strings, numbers, patterns and the rest of the standard library.
import { IDENTIFIES, WRITES_DATE, WRITES_IPV4 } from "../sanitizers.js";
import { modelled, type Row } from "../table.js";

const HASH = "hashlib.{md5,sha1,sha256,sha512}";

export const STANDARD: Row[] = [
  ["input os.{environ,getenv} sys.{argv,stdin}", { isLocal: true }],
  [`${HASH}.hexdigest`, IDENTIFIES],
  // An IPv6 address may end in a zone of any text.
  ["ipaddress.IPv4Address", WRITES_IPV4],
  [
    "datetime.{date,datetime}{,.strptime,.fromisoformat,.now,.utcnow,.today} Date.date",
    { model: "unrelated", returns: "Date" },
  ],
  ["Date.isoformat", { sanitizer: { ...WRITES_DATE.sanitizer, maxArguments: 0 } }],
  ["__file__ __name__ sys.executable", { isFixed: true }],
  ["re.{I,IGNORECASE}", { constant: 2 }],
  ["re.{M,MULTILINE}", { constant: 8 }],
  ["re.{S,DOTALL}", { constant: 16 }],
  ["re.{A,ASCII}", { constant: 256 }],
  ["string.digits", { constant: "0123456789" }],
  ["string.ascii_lowercase", { constant: "abcdefghijklmnopqrstuvwxyz" }],
  ["string.ascii_letters", { constant: "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" }],
  ["urllib.parse.{urlparse,urlsplit}", { model: "parse-url", returns: "Url" }],
  ["Url.netloc", { model: "host" }],
  // `urlparse` and the clients disagree about the host of "http://a\\@b".
  ["Url.hostname", { model: "loose-host" }],
  ...modelled({
    "to-string": "str Url.geturl builder.getvalue",
    "parse-number": "int float",
    "to-number": "round abs",
    extreme: "min max",
    length: "len",
    number: "time.time random.{random,randint} string.{rfind,count} ord",
    "is-digits": "string.{isdigit,isdecimal,isnumeric}",
    "is-alphanumeric": "string.{isalnum,isalpha,isidentifier}",
    "is-instance": "isinstance",
    boolean: "bool hasattr string.endswith",
    fixed: "uuid.uuid4 secrets.token_hex",
    text: `string.{encode,decode,zfill,ljust,rjust,center,title,capitalize,swapcase,expandtabs} repr chr textwrap.dedent
      base64.{,urlsafe_,standard_}b64{en,de}code codecs.{encode,decode} binascii.{,un}hexlify unicodedata.normalize
      urllib.parse.{unquote{,_plus,_to_bytes},urljoin} html.unescape`,
    "quotes-url": "urllib.parse.quote{,_plus}",
    json: "json.dumps",
    parsed:
      "json.{load,loads} re.{findall,finditer,split} urllib.parse.parse_qs{,l} {Value,Type,Key,Runtime,Permission}Error",
    "calls-back":
      "threading.Thread multiprocessing.Process asyncio.to_thread functools.partial *.{submit,run_in_executor,add_task}",
    piece: "string.{strip,lstrip,rstrip,removeprefix,removesuffix} Match.group",
    slice: "string.[:]",
    "change-case": "string.{lower,upper,casefold}",
    split: "string.{split,rsplit,splitlines,partition,rpartition}",
    "replace-all": "string.replace",
    "brace-format": "string.format",
    "join-with": "string.join",
    "index-of": "string.find",
    "starts-with": "string.startswith",
    "compile-pattern": "re.compile",
    "pattern-search": "{re,pattern}.search",
    "pattern-match": "{re,pattern}.match",
    "pattern-full-match": "{re,pattern}.fullmatch",
    "pattern-replace": "{re,pattern}.sub",
    "new-builder": "io.StringIO",
    "append-text": "builder.write",
    "new-settings": "configparser.{ConfigParser,RawConfigParser}",
    "put-setting": "Settings.set",
    "get-setting": "Settings.get",
    identity: "[enter]",
    exit: "sys.exit exit",
    prints: "print",
    unrelated: `${HASH} Settings.add_section logging.{getLogger,critical,log} *.{info,warning,error,debug,exception,close}`,
  }),
];

import { ALPHANUMERIC, charactersOf } from "../values/characters.js";
import {
  CLEANS_MARKUP,
  ESCAPES_HTML,
  ESCAPES_HTML_TEXT,
  encodesUrl,
  HEXADECIMAL,
  marking,
  TAKES_FILE_NAME,
} from "./sanitizers.js";
import { modelled, type Row, sink, spelled, type Table } from "./table.js";

const OS_PATH = "{os.path,posixpath}";
const HTTP_CLIENT =
  "{requests,requests.Session,requests.session,httpx,httpx.Client,httpx.AsyncClient,aiohttp.ClientSession}";

const SOURCES: Row[] = [
  ["{flask,quart,bottle}.request *.request", { returns: "Request" }],
  [
    "Request.{args,form,values,cookies,headers,GET,POST,COOKIES,META,query_params,path_params,query,match_info}",
    { source: "any", returns: "Strings" },
  ],
  ["Request.{json,get_json,data,get_data,body,files,FILES,stream,view_args}", { source: "any" }],
  ["Request.{url,path,full_path,base_url,query_string,referrer,host,path_info,get_full_path}", { source: "string" }],
  ["Strings.{get,[]}", { model: "lookup" }],
];

const SINKS: Row[] = [
  [
    "*.{execute,executemany,executescript,exec_driver_sql,raw,mogrify,fetchrow,fetchval} sqlalchemy{,.sql}.text django.db.models{,.expressions}.RawSQL pandas.read_sql{,_query}",
    sink("sql", "sql", "0 sql query operation statement"),
  ],
  ["sqlalchemy{,.sql}.text", { model: "identity" }],
  ["*.extra", sink("sql", "sql", "select where tables order_by")],
  [
    "*.{find,find_one,find_one_and_update,find_one_and_delete,update_one,update_many,delete_one,delete_many,count_documents,aggregate}",
    sink("nosql", "query", "0 filter"),
  ],
  [
    "os.{system,popen} subprocess.{getoutput,getstatusoutput} asyncio.create_subprocess_shell *.exec_command",
    sink("command", "shell", "0 cmd command"),
  ],
  [
    "subprocess.{run,call,check_call,check_output,Popen} asyncio.create_subprocess_exec",
    sink("command", "command-line", "all"),
  ],
  ["os.{exec,spawn}{l,le,lp,lpe,v,ve,vp,vpe} os.startfile", sink("command", "literal", "all")],
  ["eval exec compile", sink("code", "code", "0 source")],
  [
    "flask.render_template_string jinja2.{Template,Environment.from_string} mako.template.Template django.template.Template",
    sink("code", "template", "0 source"),
  ],
  ["*.{search_s,search_st,search_ext,search_ext_s}", sink("ldap", "ldap-name", "0 base")],
  ["*.{search_s,search_st,search_ext,search_ext_s}", sink("ldap", "ldap-filter", "2 filterstr")],
  ["ldap3.Connection.search", sink("ldap", "ldap-name", "0 search_base")],
  ["ldap3.Connection.search", sink("ldap", "ldap-filter", "1 search_filter")],
  [
    "*.xpath lxml.etree.{XPath,ETXPath} {xml.etree.ElementTree,lxml.etree}.{parse,parse.getroot,fromstring}.{find,findall,findtext,iterfind}",
    sink("xpath", "xpath", "0 path"),
  ],
  ["elementpath.select", sink("xpath", "xpath", "1 path")],
  [
    `open {io,codecs,os,gzip,tarfile,aiofiles}.open os.{remove,unlink,stat} ${OS_PATH}.{exists,isfile,getsize} zipfile.ZipFile flask.send_file {fastapi,starlette}.responses.FileResponse`,
    sink("path", "file", "0 file path path_or_file filename"),
  ],
  ["open {io,codecs}.open Path.{read_text,read_bytes,open}", { marks: ["file-content"], returns: "File" }],
  ["File.{read,readline} string.bindparams", { model: "receiver" }],
  [
    "os.{listdir,scandir,walk,mkdir,makedirs,rmdir,chmod,chown} shutil.rmtree flask.send_from_directory",
    sink("path", "folder", "0 path directory"),
  ],
  [
    "os.{rename,replace,symlink,link} shutil.{copy,copy2,copyfile,copytree,move}",
    sink("path", "folder", "0 1 src dst"),
  ],
  [
    "Path.{read_text,read_bytes,write_text,write_bytes,open,unlink,touch,exists,is_file,stat}",
    sink("path", "file", "receiver"),
  ],
  ["Path.{iterdir,glob,rglob,mkdir,rmdir,chmod}", sink("path", "folder", "receiver")],
  [
    `${HTTP_CLIENT}.{get,post,put,patch,delete,head,options} urllib.request.{urlopen,Request,urlretrieve} urllib2.urlopen`,
    sink("ssrf", "request", "0 url"),
  ],
  ["urllib.request.Request", { model: "identity" }],
  [`${HTTP_CLIENT}.request urllib3{,.PoolManager}.request`, sink("ssrf", "request", "1 url")],
  ["http.client.{HTTPConnection,HTTPSConnection}", sink("ssrf", "literal", "0 host")],
  [
    "flask.{make_response,Response} django.http.HttpResponse{,BadRequest,NotFound,Forbidden} {fastapi,starlette}.responses.HTMLResponse",
    sink("xss", "body", "0 content response"),
  ],
  [
    "{markupsafe,flask,jinja2}.Markup django.utils.{safestring,html}.mark_safe",
    { ...sink("xss", "html"), model: "identity" },
  ],
  [
    "{flask,werkzeug.utils,django.shortcuts}.redirect django.http.HttpResponse{,Permanent}Redirect {fastapi,starlette}.responses.RedirectResponse",
    sink("redirect", "redirect", "0 location url to"),
  ],
  [
    "{pickle,cPickle,_pickle,dill,marshal,joblib}.{load,loads,Unpickler} jsonpickle.decode shelve.open yaml.{unsafe_load,full_load} pandas.read_pickle",
    sink("deserialization", "literal"),
  ],
  [
    "yaml.{load,load_all}",
    sink("deserialization", "literal", "0 stream", { unless: spelled("1 Loader", /(Safe|Base)Loader>$/) }),
  ],
  [
    "flask.{jsonify,render_template,render_template_string,redirect,send_file,send_from_directory,make_response,Response} werkzeug.utils.redirect",
    { marks: ["not-html"] },
  ],
];

const SANITIZERS: Row[] = [
  ["html.escape {markupsafe,flask,jinja2}.escape django.utils.html.escape", ESCAPES_HTML],
  ["xml.sax.saxutils.escape cgi.escape", ESCAPES_HTML_TEXT],
  ["{bleach,nh3}.clean", CLEANS_MARKUP],
  ["urllib.parse.quote", encodesUrl("~/")],
  ["urllib.parse.quote_plus", encodesUrl("~+")],
  [`${OS_PATH}.basename`, TAKES_FILE_NAME],
  [
    "werkzeug{,.utils}.secure_filename",
    { sanitizer: { weaknesses: ["path"], leaves: ALPHANUMERIC | charactersOf("_.-"), marks: ["no-parent"] } },
  ],
  ["{shlex,pipes}.quote", marking("command", "shell-word")],
  ["{ldap.filter,ldap3.utils.conv}.escape_filter_chars", marking("ldap", "ldap-filter")],
  ["ldap.dn.escape_dn_chars ldap3.utils.dn.escape_rdn", marking("ldap", "ldap-name")],
  ["{pymysql,pymysql.converters,MySQLdb}.escape_string", marking("sql", "quoted:sql")],
  [
    "uuid.UUID bson{,.objectid}.ObjectId",
    {
      sanitizer: {
        weaknesses: ["sql", "nosql", "command", "path", "xss", "ldap", "xpath", "ssrf", "redirect"],
        leaves: HEXADECIMAL,
      },
    },
  ],
];

const BEHAVIOUR: Row[] = [
  ["__file__ __name__ sys.executable", { isFixed: true }],
  ["os.sep os.path.sep", { constant: "/" }],
  ["re.{I,IGNORECASE}", { constant: 2 }],
  ["re.{M,MULTILINE}", { constant: 8 }],
  ["re.{S,DOTALL}", { constant: 16 }],
  ["re.{A,ASCII}", { constant: 256 }],
  ["subprocess.{PIPE,STDOUT,DEVNULL}", { constant: -1 }],
  ["urllib.parse.{urlparse,urlsplit}", { model: "parse-url", returns: "Url" }],
  ["Url.netloc", { model: "host" }],
  // `urlparse` and the clients disagree about the host of "http://a\\@b".
  ["Url.hostname", { model: "loose-host" }],
  ["pathlib.{Path,PurePath,PosixPath} Path.joinpath", { model: "join-rooted-paths", returns: "Path" }],
  ["Path.resolve", { model: "resolve-path", returns: "Path" }],
  ["Path.parent", { model: "text", returns: "Path" }],
  ["Path.name", TAKES_FILE_NAME],
  ...modelled({
    "to-string": "str Path.as_posix Url.geturl builder.getvalue",
    "parse-number": "int float",
    "to-number": "round abs",
    length: "len",
    number: "time.time random.{random,randint} string.{rfind,count}",
    "is-digits": "string.{isdigit,isdecimal,isnumeric}",
    "is-alphanumeric": "string.{isalnum,isalpha,isidentifier}",
    "is-instance": "isinstance",
    boolean: "bool hasattr string.endswith",
    fixed: "os.getcwd tempfile.{gettempdir,mkdtemp} uuid.uuid4 secrets.token_hex pathlib.Path.cwd",
    text: `string.{encode,decode,zfill,ljust,rjust,center,title,capitalize} base64.{,urlsafe_}b64{en,de}code urllib.parse.unquote{,_plus} html.unescape repr chr ${OS_PATH}.dirname textwrap.dedent`,
    json: "json.dumps",
    piece: "string.{strip,lstrip,rstrip,removeprefix,removesuffix} Match.group",
    slice: "{string,list,tuple}.[:]",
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
    "join-rooted-paths": `${OS_PATH}.join`,
    "resolve-path": `${OS_PATH}.{abspath,realpath}`,
    "normalize-path": `${OS_PATH}.normpath`,
    "is-below": "Path.is_relative_to",
    "demand-below": "Path.relative_to",
    "is-absolute": `${OS_PATH}.isabs`,
    "site-url": "flask.url_for django.urls.reverse",
    "new-list": "list tuple sorted [unpack] {list,set}.copy",
    "new-set": "set frozenset",
    "new-map": "dict record.copy",
    "new-builder": "io.StringIO",
    "append-text": "builder.write",
    keys: "record.keys",
    values: "record.values",
    append: "list.append set.add {list,set}.[add]",
    "append-all": "list.extend",
    insert: "list.insert",
    "take-last": "list.pop",
    reorder: "list.{reverse,sort,remove} set.{remove,discard}",
    get: "record.get",
    absorb: "*.{append,extend,add,insert,update,set,write}",
    identity: "[enter]",
    exit: "flask.abort werkzeug.exceptions.abort sys.exit exit",
    unrelated:
      "print range logging.* *.{info,warning,error,debug,exception,fetchone,fetchall,fetchmany,cursor,commit,close,route} flask.{jsonify,render_template} django.shortcuts.render django.http.JsonResponse File.write",
  }),
];

export const PYTHON: Table = {
  rows: [...SOURCES, ...SINKS, ...SANITIZERS, ...BEHAVIOUR],
  framework: {
    routes: /^(route|get|post|put|patch|delete|api_route|websocket)$/,
    inputs: /^(Query|Form|Body|Header|Cookie)$/,
    injections: /^(Depends|Security)$/,
    boundTypes: /^(?!Response$|BackgroundTasks$|\w*Session$)/,
    registrations: { path: [], re_path: [], url: [], add_url_rule: [] },
    conventions: [{ matches: /(^|\/)views(\/[^#]*)?\.py#[a-z]\w*\(request\)/, takes: [] }],
    parameterTypes: { Request: "Request", HttpRequest: "Request" },
    parameterNames: { request: "Request", req: "Request" },
  },
};

import { ALPHANUMERIC } from "../values/characters.js";
import { CLEANS_MARKUP, ESCAPES_HTML, encodesUrl, marking, TAKES_FILE_NAME } from "./sanitizers.js";
import { modelled, type Row, sink, spelled, type Table } from "./table.js";

const FS = "{fs,fs.promises,fs-extra,graceful-fs}";
const PATH = "{path,path.posix}";
const SQL_CLIENT = "{mysql,mysql2,mysql2.promise,sqlstring}{,.createConnection,.createPool}";

const SOURCES: Row[] = [
  ["{Request,Context}.{query,body,cookies,signedCookies,files,file,fields,payload}", { source: "any" }],
  ["{Request,Context}.{params,headers}", { source: "any", returns: "Strings" }],
  ["{Request,Context}.{url,originalUrl,path,hostname,host,href,querystring,get,header,text}", { source: "string" }],
  ["Request.{json,formData,param,nextUrl,on}", { source: "any" }],
  ["Strings.*", { model: "lookup", source: "string" }],
  ["Context.{request,req} Request.raw", { returns: "Request" }],
  ["next.headers.{headers,cookies} next.navigation.{useSearchParams,useParams}", { source: "any" }],
  ["{location,document.location}.{search,hash,href} document.{URL,documentURI,referrer}", { source: "string" }],
];

const SINKS: Row[] = [
  [
    "*.{query,execute,raw,whereRaw,orWhereRaw,havingRaw,orderByRaw,groupByRaw,joinRaw,prepare,$queryRawUnsafe,$executeRawUnsafe,unsafe,literal}",
    sink("sql", "sql"),
  ],
  ["Database.{run,get,all,each,exec,any,one,none,many,oneOrNone,manyOrNone}", sink("sql", "sql")],
  ["{sqlite3,sqlite3.verbose}.Database better-sqlite3 sqlite.{open,DatabaseSync} pg-promise", { returns: "Database" }],
  [
    "*.{find,findOne,findOneAndUpdate,findOneAndDelete,findOneAndReplace,findAndModify,updateOne,updateMany,replaceOne,deleteOne,deleteMany,countDocuments,aggregate}",
    sink("nosql", "query"),
  ],
  ["Collection.{update,remove,count}", sink("nosql", "query")],
  ["*.collection mongoose.model", { returns: "Collection", model: "unrelated" }],
  ["*.$where", sink("nosql", "code")],
  [
    "child_process.{exec,execSync} shelljs.exec execa.{execaCommand,execaCommandSync,command}",
    sink("command", "shell"),
  ],
  ["child_process.{exec,execSync}", sink("command", "process-settings", "1")],
  [
    "child_process.{spawn,spawnSync,execFile,execFileSync} execa{,.execa,.execaSync} cross-spawn{,.sync}",
    sink("command", "command-line", "all"),
  ],
  ["child_process.fork", sink("command", "literal", "0 1")],
  ["eval vm.{runInContext,runInNewContext,runInThisContext,Script,compileFunction}", sink("code", "code")],
  ["Function", sink("code", "code", "all")],
  ["require import", sink("code", "literal")],
  [
    "ejs.{render,compile} pug.{render,compile} handlebars.compile nunjucks.renderString {lodash,underscore}.template",
    sink("code", "template"),
  ],
  ["ldapjs.createClient.search ldapts.Client.search", sink("ldap", "ldap-name")],
  ["ldapjs.createClient.search ldapts.Client.search", sink("ldap", "ldap-filter", "1")],
  [
    "xpath.{select,select1,evaluate,parse,useNamespaces} document.evaluate libxmljs{,2}.parseXml.{get,find}",
    sink("xpath", "xpath"),
  ],
  [
    `${FS}.{readFile,writeFile,appendFile,open,unlink,truncate,stat,lstat,exists,access,readlink,readJson,writeJson,outputFile}{,Sync} ${FS}.create{Read,Write}Stream`,
    sink("path", "file"),
  ],
  [`${FS}.{readFile{,Sync},createReadStream}`, { marks: ["file-content"] }],
  [
    `${FS}.{readdir,opendir,mkdir,rmdir,rm,remove,chmod,chown,emptyDir,watch}{,Sync} express.static`,
    sink("path", "folder"),
  ],
  [`${FS}.{rename,copyFile,cp,copy,move,symlink,link}{,Sync}`, sink("path", "folder", "0 1")],
  ["Response.{sendFile,sendfile,download}", sink("path", "file", "0", { unless: spelled("1.root", /./) })],
  [
    "fetch node-fetch undici.{fetch,request} {http,https}.{get,request} {axios,axios.create,got,needle,request,superagent,ky}{,.get,.post,.put,.patch,.delete,.head,.request}",
    sink("ssrf", "request"),
  ],
  ["axios.create needle.defaults", { model: "unrelated" }],
  ["Response.{send,end}", sink("xss", "body")],
  ["Response.write document.{write,writeln}", sink("xss", "html", "0", { streams: true })],
  ["jsx:dangerouslySetInnerHTML", sink("xss", "html")],
  ["*.insertAdjacentHTML", sink("xss", "html", "1")],
  ["*.{innerHTML,outerHTML}", { assigned: { weakness: "xss", context: "html", operands: [] } }],
  ["Context.body", { assigned: { weakness: "xss", context: "body", operands: [] } }],
  ["{Response,Context}.{redirect,location}", sink("redirect", "redirect", "all")],
  [
    "next.navigation.{redirect,permanentRedirect} next.server.NextResponse.redirect location.{assign,replace}",
    sink("redirect", "redirect"),
  ],
  ["location.href", { assigned: { weakness: "redirect", context: "redirect", operands: [] } }],
  [
    "{node-serialize,serialize-to-js,funcster,cryo}.{unserialize,deserialize,deepDeserialize} v8.deserialize",
    sink("deserialization", "literal"),
  ],
];

const SANITIZERS: Row[] = [
  [
    "escape-html he.{encode,escape} {lodash,underscore,validator}.escape lodash.escape html-escaper.escape html-entities.encode handlebars.escapeExpression",
    ESCAPES_HTML,
  ],
  ["{dompurify,isomorphic-dompurify}.sanitize sanitize-html xss{,.filterXSS}", CLEANS_MARKUP],
  ["encodeURIComponent querystring.escape", encodesUrl("!~*'()")],
  [`${PATH}.basename sanitize-filename`, TAKES_FILE_NAME],
  [
    `${SQL_CLIENT}.{escape,escapeId} pg.{escapeLiteral,escapeIdentifier} pg.Client.{escapeLiteral,escapeIdentifier} pg-format.{literal,ident}`,
    marking("sql", "sql-literal"),
  ],
  ["shell-quote.quote shell-escape shescape.quote", marking("command", "shell-word")],
  ["{mongodb,bson,mongoose.Types}.{ObjectId,ObjectID}", { sanitizer: { weaknesses: ["nosql"], leaves: ALPHANUMERIC } }],
  ["mongo-sanitize", marking("nosql", "safe:nosql")],
];

const BEHAVIOUR: Row[] = [
  ["Response.{status,code,type,contentType,set,header,setHeader,writeHead,cookie,append}", { model: "receiver" }],
  ["__dirname __filename import.meta.{dirname,filename,url}", { isFixed: true }],
  [`${PATH}.sep`, { constant: "/" }],
  ["URL url.URL", { model: "parse-url", returns: "Url" }],
  ["Url.{hostname,host,origin}", { model: "host" }],
  ["Url.{href,toString}", { model: "to-string" }],
  ["Url.searchParams URLSearchParams", { returns: "Parameters" }],
  ["Parameters.get", { model: "lookup" }],
  ...modelled({
    "to-string": "String {string,builder,*}.toString string.valueOf",
    "to-number":
      "Number{,.parseInt,.parseFloat} parseInt parseFloat BigInt Math.{floor,ceil,round,trunc,abs,min,max} {lodash,validator}.{toInt,toInteger,toNumber}",
    number: "Date.now Math.{random,pow} {string,list}.{lastIndexOf,findIndex,charCodeAt,localeCompare} *.getTime",
    "is-number": "Number.{isInteger,isSafeInteger,isFinite}",
    "is-not-numeric": "isNaN",
    "is-numeric": "isFinite",
    "is-digits": "validator.{isInt,isFloat}",
    "is-alphanumeric": "validator.{isAlphanumeric,isAlpha,isMongoId}",
    "is-hexadecimal": "validator.isUUID uuid.validate net.isIPv4",
    boolean: "Boolean Array.isArray string.endsWith",
    fixed: "process.cwd os.{tmpdir,homedir} crypto.randomUUID uuid.v4",
    text: `string.{padStart,padEnd,normalize} decodeURI{,Component} encodeURI unescape atob btoa url.fileURLToPath ${PATH}.dirname`,
    json: "JSON.stringify",
    piece: `string.{trim,trimStart,trimEnd,toFixed} ${PATH}.extname`,
    repeat: "string.repeat",
    slice: "string.{slice,substring,substr} list.slice",
    "character-at": "string.{charAt,at}",
    "change-case": "string.{toLowerCase,toUpperCase}",
    concat: "{string,list}.concat",
    split: "string.split",
    "replace-first": "string.replace",
    "replace-all": "string.replaceAll",
    "percent-format": "util.format",
    contains: "{string,list}.includes {set,map}.has record.hasOwnProperty",
    "has-own": "Object.hasOwn Object.prototype.hasOwnProperty.call",
    "index-of": "{string,list}.indexOf",
    "starts-with": "string.startsWith",
    "compile-pattern": "RegExp",
    "pattern-search": "pattern.{test,exec}",
    "subject-search": "string.match",
    "join-paths": `${PATH}.join`,
    "resolve-path": `${PATH}.resolve`,
    "normalize-path": `${PATH}.normalize ${FS}.realpath{,Sync}`,
    "relative-path": `${PATH}.relative`,
    "is-absolute": `${PATH}.isAbsolute`,
    "new-list": "Array.from",
    "new-set": "Set",
    "new-map": "Map",
    freeze: "Object.freeze",
    keys: "Object.keys map.keys",
    values: "Object.values {map,set}.values",
    append: "list.push set.add",
    prepend: "list.unshift",
    "take-last": "list.pop",
    "take-first": "list.shift",
    reorder: "list.{reverse,sort} set.delete",
    get: "map.get",
    put: "map.set",
    "join-items": "list.join",
    map: "{list,*}.map",
    filter: "{list,*}.filter",
    absorb: "*.{push,unshift,add,set}",
    identity: "util.promisify",
    exit: "process.exit",
    unrelated: `console.* Error TypeError Response.{json,jsonp,render,sendStatus} next.server.NextResponse.json *.{catch,finally,toArray,sort,limit,skip,listen,pipe,info,warn,debug,error,log} express{,.Router}.{get,post,put,patch,delete,all,use}`,
  }),
];

const HANDLER = ["Request", "Response"];

export const JAVASCRIPT: Table = {
  rows: [...SOURCES, ...SINKS, ...SANITIZERS, ...BEHAVIOUR],
  framework: {
    routes: /^(Get|Post|Put|Patch|Delete|All)$/,
    inputs: /^(Query|Param|Body|Headers)$/,
    injections: /^Inject/,
    boundTypes: /^(?!)/,
    registrations: Object.fromEntries(
      ["get", "post", "put", "patch", "delete", "all", "use", "route", "createServer"].map((verb) => [verb, HANDLER]),
    ),
    conventions: [
      { matches: /(^|\/)route\.[jt]sx?#(GET|POST|PUT|PATCH|DELETE)\(/, takes: ["Request", "input"] },
      { matches: /(^|\/)pages\/api\/.*#default\(/, takes: HANDLER },
      { matches: /(^|\/)app\/(.*\/)?page\.[jt]sx?#default\(/, takes: ["input"] },
      { matches: /#getServerSideProps\(/, takes: ["Context"] },
    ],
    parameterTypes: {
      ...Object.fromEntries(
        ["Request", "NextRequest", "NextApiRequest", "FastifyRequest", "IncomingMessage"].map((type) => [
          type,
          "Request",
        ]),
      ),
      ...Object.fromEntries(["NextApiResponse", "FastifyReply", "ServerResponse"].map((type) => [type, "Response"])),
    },
    parameterNames: {
      req: "Request",
      request: "Request",
      res: "Response",
      response: "Response",
      reply: "Response",
      ctx: "Context",
      db: "Database",
    },
  },
};

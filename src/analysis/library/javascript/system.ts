// Processes, code, files, outgoing requests and serialised objects.
import { marking, TAKES_FILE_NAME } from "../sanitizers.js";
import { httpClient, modelled, type Row, sink, spelled } from "../table.js";

const FS = "{fs,fs.promises,fs-extra,graceful-fs}";
const PATH = "{path,path.posix}";
const HTTP = "{axios,got,ky,needle,request,request-promise,superagent,Client,DirectedClient}";
const VERBS = "{get,post,put,patch,delete,head,request}";
const ADDRESS = "url|uri|baseURL|baseUrl|prefixUrl|host|hostname|port|socketPath|proxy";

const PROCESSES: Row[] = [
  [
    "child_process.{exec,execSync} shelljs.exec execa.{execaCommand,execaCommandSync,command}",
    sink("command", "shell"),
  ],
  [
    "child_process.{exec,execSync} shelljs.exec execa.{execaCommand,execaCommandSync,command}",
    sink("command", "process-settings", "1"),
  ],
  [
    "child_process.{spawn,spawnSync,execFile,execFileSync} execa{,.execa,.execaSync} cross-spawn{,.sync}",
    sink("command", "command-line", "all"),
  ],
  ["child_process.fork", sink("command", "literal", "all")],
  ["shell-quote.quote shell-escape shescape.quote", marking("command", "shell-word")],
];

const CODE: Row[] = [
  [
    "eval vm.{runInContext,runInNewContext,runInThisContext,Script,compileFunction} vm2.{VM,NodeVM}.run",
    sink("code", "code"),
  ],
  ["Function", sink("code", "code", "all")],
  ["require import", sink("code", "literal")],
];

const FILES: Row[] = [
  [
    `${FS}.{readFile,writeFile,appendFile,open,unlink,truncate,stat,lstat,exists,access,readlink,utimes}{,Sync}
     ${FS}.{readJson,writeJson,outputFile,ensureFile,pathExists}{,Sync} ${FS}.{create{Read,Write}Stream,watchFile}`,
    sink("path", "file"),
  ],
  [`${FS}.{readFile{,Sync},createReadStream}`, { marks: ["file-content"], isLocal: true }],
  [
    `${FS}.{readdir,opendir,mkdir,mkdtemp,rmdir,rm,remove,chmod,chown,emptyDir,ensureDir,watch}{,Sync} rimraf{,.sync}`,
    sink("path", "folder"),
  ],
  [`${FS}.{rename,copyFile,cp,copy,move,symlink,link}{,Sync}`, sink("path", "folder", "0 1")],
  ["*.mv", sink("path", "file")],
  // An archive names the files that it writes.
  ["*.extractAllTo {unzip,unzipper}.Extract", sink("path", "folder", "0 unseen")],
  [`${PATH}.basename sanitize-filename`, TAKES_FILE_NAME],
  ["__dirname __filename import.meta.{dirname,filename,url}", { isFixed: true }],
  [`${PATH}.sep`, { constant: "/" }],
  ...modelled({
    fixed: "process.cwd os.{tmpdir,homedir}",
    text: `url.fileURLToPath ${PATH}.dirname`,
    piece: `${PATH}.extname`,
    "join-paths": `${PATH}.join`,
    "resolve-path": `${PATH}.resolve`,
    "normalize-path": `${PATH}.normalize ${FS}.realpath{,Sync}`,
    "relative-path": `${PATH}.relative`,
    "is-absolute": `${PATH}.isAbsolute`,
  }),
];

const NETWORK: Row[] = [
  ...httpClient("{axios,ky}.create {got,ky}.extend request.defaults", `0.${ADDRESS}`, VERBS),
  [
    `fetch node-fetch cross-fetch undici.{fetch,request} {http,https}.{get,request} ${HTTP}{,.${VERBS}}`,
    sink("ssrf", "request"),
  ],
  [`{axios,Client}{,.${VERBS}}`, { settings: ["baseURL", "proxy", "interceptors"] }],
  // Options take the place of the parts of the address.
  [
    `{http,https}.{get,request} {axios,got,ky,request,Client}{,.get,.delete,.head} {got,ky,request}.{post,put,patch}`,
    sink("ssrf", "request", `1.${ADDRESS}`),
  ],
  ["{axios,Client}.{post,put,patch}", sink("ssrf", "request", `2.${ADDRESS}`)],
  // The method may come first.
  ["needle{,.request} superagent", sink("ssrf", "request", "1", { when: spelled("0", /^[a-z]+$/i) })],
  ["DirectedClient", sink("ssrf", "literal", "unseen")],
  ["net.{connect,createConnection}", sink("ssrf", "literal", "0 1")],
];

const LOADS_DATA = "This schema makes nothing but plain data.";

const OBJECTS: Row[] = [
  [
    "{node-serialize,serialize-to-js,funcster}.{unserialize,deserialize,deepDeserialize} cryo.parse v8.deserialize",
    sink("deserialization", "literal"),
  ],
  // Before version 4, its default schema makes functions.
  [
    "js-yaml.{load,loadAll}",
    sink("deserialization", "literal", "0", {
      unless: spelled("1.schema", /^<js-yaml\.(FAILSAFE|JSON|CORE|(DEFAULT_)?SAFE)_SCHEMA>$/),
      safeBecause: LOADS_DATA,
    }),
  ],
  ["js-yaml.{safeLoad,safeLoadAll}", sink("deserialization", "literal", "0", { safeBecause: LOADS_DATA })],
  ["js-yaml.{safeLoad,safeLoadAll}", sink("deserialization", "literal", "1.schema")],
  ["js-yaml.{load,loadAll,safeLoad,safeLoadAll}", { model: "parsed" }],
];

export const SYSTEM: Row[] = [...PROCESSES, ...CODE, ...FILES, ...NETWORK, ...OBJECTS];

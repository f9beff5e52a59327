// Processes, code, files, outgoing requests and serialised objects.
import { ALPHANUMERIC, charactersOf } from "../../values/characters.js";
import { marking, TAKES_FILE_NAME } from "../sanitizers.js";
import { httpClient, modelled, type Row, sink, spelled, TEXT } from "../table.js";

const OS_PATH = "{os.path,posixpath}";
const SESSION = "{requests,requests.{Session,session,sessions.Session},httpx,Client,DirectedClient}";
const VERBS = "{get,post,put,patch,delete,head,options}";

const PROCESSES: Row[] = [
  [
    "os.{system,popen} {subprocess,commands}.{getoutput,getstatusoutput} asyncio.create_subprocess_shell *.exec_command",
    sink("command", "shell", "0 cmd command"),
  ],
  ["asyncio.create_subprocess_shell *.exec_command", sink("command", "setting", "env environment cwd executable")],
  [
    "subprocess.{run,call,check_call,check_output,Popen} asyncio.create_subprocess_exec pexpect.{spawn,run}",
    sink("command", "command-line", "all"),
  ],
  [
    "os.{exec,spawn}{l,le,lp,lpe,v,ve,vp,vpe} os.{startfile,posix_spawn{,p}} pty.spawn",
    sink("command", "literal", "all"),
  ],
  ["{shlex,pipes}.quote", marking("command", "shell-word")],
  ...modelled({ "split-command": "shlex.split", "join-command": "shlex.join" }),
  ["subprocess.{PIPE,STDOUT,DEVNULL}", { constant: -1 }],
];

const CODE: Row[] = [
  ["eval exec compile", sink("code", "code", "0 source")],
  ["__import__ importlib.import_module runpy.run_{path,module}", sink("code", "literal", "0 1 name package")],
  [
    "ast.literal_eval",
    { ...sink("code", "literal", "0", { safeBecause: "It reads literals, and runs no code." }), model: "parsed" },
  ],
];

const FILES: Row[] = [
  [
    `open {io,codecs,os,gzip,bz2,lzma,tarfile,aiofiles}.open io.FileIO zipfile.ZipFile os.{remove,unlink,stat,readlink,truncate}
     ${OS_PATH}.{exists,isfile,getsize,getmtime}`,
    sink("path", "file", "0 file path filename name"),
  ],
  [
    "open {io,codecs,aiofiles}.open Path.{read_text,read_bytes,open}",
    { marks: ["file-content"], returns: "File", isLocal: true },
  ],
  // An archive names the files that it writes.
  ["*.extractall shutil.unpack_archive", sink("path", "folder", "0 1 path unseen")],
  ["*.save", sink("path", "file", "0 dst", { when: spelled("0 dst", TEXT) })],
  [
    `os.{listdir,scandir,walk,mkdir,makedirs,rmdir,removedirs,chmod,chown,chdir} ${OS_PATH}.isdir shutil.rmtree glob.{glob,iglob}`,
    sink("path", "folder", "0 path name top root_dir pathname"),
  ],
  [
    "os.{rename,replace,symlink,link} shutil.{copy,copy2,copyfile,copytree,move}",
    sink("path", "folder", "0 1 src dst"),
  ],
  [
    "Path.{read_text,read_bytes,write_text,write_bytes,open,unlink,touch,exists,is_file,stat}",
    sink("path", "file", "receiver"),
  ],
  ["Path.{iterdir,is_dir,mkdir,rmdir,chmod}", sink("path", "folder", "receiver")],
  ["Path.{glob,rglob,rename,replace,symlink_to}", sink("path", "folder", "receiver 0 pattern target")],
  [`${OS_PATH}.basename Path.name`, TAKES_FILE_NAME],
  [
    "werkzeug{,.utils}.secure_filename",
    { sanitizer: { weaknesses: ["path"], leaves: ALPHANUMERIC | charactersOf("_.-"), marks: ["no-parent"] } },
  ],
  ["os.sep os.path.sep", { constant: "/" }],
  ["pathlib.{Path,PurePath,PosixPath,PurePosixPath} Path.joinpath", { model: "join-rooted-paths", returns: "Path" }],
  ["Path.resolve", { model: "resolve-path", returns: "Path" }],
  ["Path.parents", {}],
  ["Path.absolute", { model: "to-string", returns: "Path" }],
  ["Path.{parent,expanduser,with_name,with_suffix}", { model: "text", returns: "Path" }],
  ["pathlib.Path.{cwd,home}", { model: "fixed", returns: "Path" }],
  ...modelled({
    "to-string": "Path.as_posix os.fspath",
    fixed: "os.getcwd tempfile.gettempdir",
    text: `${OS_PATH}.{dirname,expanduser} tempfile.mkdtemp`,
    receiver: "File.{read,readline}",
    unrelated: "File.write",
    "join-rooted-paths": `${OS_PATH}.join`,
    "resolve-path": `${OS_PATH}.{abspath,realpath}`,
    "normalize-path": `${OS_PATH}.normpath`,
    "join-inside": "{flask,werkzeug.utils,werkzeug.security,django.utils._os}.safe_join",
    "common-path": `${OS_PATH}.commonpath`,
    "is-below": "Path.is_relative_to",
    "demand-below": "Path.relative_to",
    "is-absolute": `${OS_PATH}.isabs`,
  }),
];

const NETWORK: Row[] = [
  ...httpClient(
    "httpx.{Client,AsyncClient} aiohttp.ClientSession",
    "0 base_url proxy proxies",
    `${VERBS},request,stream`,
  ),
  [`${SESSION}.${VERBS} urllib{.request,2}.{urlopen,Request,urlretrieve}`, sink("ssrf", "request", "0 url fullurl")],
  [`${SESSION}.{request,stream} urllib3{,.PoolManager}.request`, sink("ssrf", "request", "1 url")],
  [`${SESSION}.{${VERBS},request,stream}`, sink("ssrf", "literal", "proxy proxies")],
  [`${SESSION}.{${VERBS},request,stream}`, { settings: ["proxies", "base_url", "mount"] }],
  ["urllib{.request,2}.{urlopen,Request}", { settings: ["full_url", "set_proxy"] }],
  // They also open `file:` addresses.
  ["urllib{.request,2}.{urlopen,Request,urlretrieve}", sink("path", "request", "0 url", { isQuiet: true })],
  ["urllib.request.urlretrieve", sink("path", "file", "1 filename")],
  // A module, and not the request of a server.
  ["urllib.request", {}],
  ["urllib{.request,2}.Request", { model: "identity" }],
  ["http.client.{HTTPConnection,HTTPSConnection} socket.create_connection", sink("ssrf", "literal", "0 1 host port")],
];

const LOADS_DATA = "This loader makes nothing but plain data.";

const OBJECTS: Row[] = [
  [
    `{pickle,cPickle,_pickle,dill,cloudpickle,marshal}.{load,loads,Unpickler} jsonpickle.{decode,loads}
     yaml.{unsafe,full}_load{,_all}`,
    sink("deserialization", "literal", "0 file stream"),
  ],
  ["shelve.open pandas.read_pickle {joblib,torch}.load", sink("deserialization", "literal", "0 unseen")],
  [
    "yaml.{load,load_all}",
    sink("deserialization", "literal", "0 stream", {
      unless: spelled("1 Loader", /^<yaml\.(loader\.)?C?(Safe|Base)Loader>$/),
      safeBecause: LOADS_DATA,
    }),
  ],
  ["yaml.safe_load{,_all}", sink("deserialization", "literal", "0", { safeBecause: LOADS_DATA })],
  ["yaml.{load,load_all,safe_load,safe_load_all}", { model: "parsed" }],
];

export const SYSTEM: Row[] = [...PROCESSES, ...CODE, ...FILES, ...NETWORK, ...OBJECTS];

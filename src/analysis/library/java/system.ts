// Processes, code, files, outgoing requests and serialised objects.
import { TAKES_FILE_NAME } from "../sanitizers.js";
import { modelled, type Row, sink, spelled } from "../table.js";

const FILE = "java.io.File";
const PATH = "java.nio.file.Path";
const FILES = "java.nio.file.Files";
const COMMONS = "org.apache.commons";
const SPRING = "org.springframework";
const REST = `${SPRING}.web.client.{RestTemplate,RestOperations}.{{get,post,patch}For{Object,Entity},exchange,execute,put,delete}`;
const FLUENT = `${SPRING}.web.{reactive.function.client.WebClient,client.RestClient}`;

const PROCESSES: Row[] = [
  ["java.lang.Runtime.getRuntime", { model: "unrelated", returns: "java.lang.Runtime" }],
  ["java.lang.Runtime.exec", sink("command", "command-line")],
  ["java.lang.Runtime.exec", sink("command", "literal", "1")],
  ["java.lang.Runtime.exec", sink("command", "setting", "2")],
  ["java.lang.ProcessBuilder{,.command}", { ...sink("command", "command-line", "all"), model: "hold-command" }],
  ["java.lang.ProcessBuilder.start", sink("command", "command-line", "held")],
  [
    `${COMMONS}.exec.CommandLine.parse`,
    { ...sink("command", "command-line", "all"), settings: ["addArgument", "addArguments"] },
  ],
];

const CODE: Row[] = [
  [
    `javax.script.{ScriptEngine,ScriptEngineManager.getEngineBy{Name,Extension,MimeType}}.eval javax.script.Compilable.compile
     groovy.lang.GroovyShell.{evaluate,parse} groovy.util.Eval.me bsh.Interpreter.eval javax.el.ELProcessor.eval
     *.parseExpression ognl.Ognl.getValue org.mvel2.MVEL.eval`,
    sink("code", "code"),
  ],
  ["groovy.util.Eval.me", sink("code", "code", "2")],
  ["org.apache.velocity.app.{Velocity,VelocityEngine}.evaluate", sink("code", "template", "3")],
];

const MAKES_PATH = sink("path", "file", "result", { prepares: true });

const STORAGE: Row[] = [
  [FILE, { ...MAKES_PATH, model: "join-paths", returns: FILE }],
  [`java.nio.file.Paths.get ${PATH}.of`, { ...MAKES_PATH, model: "join-paths", returns: PATH }],
  [`${PATH}.resolve`, { ...MAKES_PATH, model: "join-rooted-paths", returns: PATH }],
  [
    `java.io.{FileInputStream,FileOutputStream,FileReader,FileWriter,RandomAccessFile} java.util.zip.ZipFile
     java.nio.channels.FileChannel.open ${SPRING}.core.io.{FileSystemResource,ClassPathResource} *.transferTo
     ${COMMONS}.io.FileUtils.{readFileToString,readFileToByteArray,readLines,writeStringToFile,writeByteArrayToFile}
     ${FILES}.{newInputStream,newOutputStream,newBufferedReader,newBufferedWriter,newByteChannel,readAllBytes,readAllLines}
     ${FILES}.{readString,lines,write,writeString,delete,deleteIfExists,exists,createFile,size}`,
    sink("path", "file"),
  ],
  ["java.io.{PrintWriter,PrintStream}", sink("path", "file", "0", { when: spelled("0", /^[^?<]|^<java\.io\.File>$/) })],
  [
    `java.io.{FileInputStream,FileReader} ${FILES}.{readString,readAllLines,lines,newBufferedReader}`,
    { isLocal: true },
  ],
  [`${FILES}.{readAllBytes,readString}`, { marks: ["file-content"] }],
  [
    `${FILES}.{list,walk,newDirectoryStream,createDirectory,createDirectories} ${COMMONS}.io.FileUtils.{deleteDirectory,forceDelete}`,
    sink("path", "folder"),
  ],
  [`${FILES}.{copy,move} ${COMMONS}.io.FileUtils.copyFile`, sink("path", "file", "paths")],
  [`${FILE}.{exists,isFile,delete,createNewFile,length,renameTo}`, sink("path", "file", "receiver 0")],
  [`${FILE}.{list,listFiles,mkdir,mkdirs}`, sink("path", "folder", "receiver")],
  [`${COMMONS}.io.FilenameUtils.getName ${FILE}.getName ${PATH}.getFileName`, TAKES_FILE_NAME],
  [`${FILE}.{separator,separatorChar}`, { constant: "/" }],
  [`${FILE}.toPath ${PATH}.toAbsolutePath`, { model: "to-string", returns: PATH }],
  [`${PATH}.toFile ${FILE}.getAbsoluteFile`, { model: "to-string", returns: FILE }],
  [`${FILE}.getCanonicalFile`, { model: "resolve-path", returns: FILE }],
  [`${PATH}.{normalize,toRealPath}`, { model: "normalize-path", returns: PATH }],
  [`${PATH}.{resolveSibling,getParent}`, { model: "text", returns: PATH }],
  ["java.io.File{Input,Output}Stream.getFD", { model: "unrelated", marks: ["safe:path"] }],
  ...modelled({
    "to-string": `${FILE}.{getPath,getAbsolutePath}`,
    text: `${FILE}.getParent`,
    "resolve-path": `${FILE}.getCanonicalPath`,
    "is-below": `${PATH}.startsWith`,
    fill: "*.read",
  }),
];

const NETWORK: Row[] = [
  ["java.net.URL.{openConnection,openStream,getContent}", sink("ssrf", "request", "receiver")],
  [
    `${REST} {org.apache.http.client.methods,org.apache.hc.client5.http.classic.methods}.Http{Get,Post,Put,Delete}
     java.net.http.HttpRequest.{newBuilder{,.uri},Builder.uri} org.jsoup.Jsoup.connect okhttp3.Request.Builder.url
     ${FLUENT}.{create,builder.baseUrl} ${SPRING}.core.io.UrlResource javax.ws.rs.client.Client.target`,
    sink("ssrf", "request"),
  ],
  ["java.net.URL.openConnection", sink("ssrf", "setting")],
  [
    "{org.apache.http.client.methods,org.apache.hc.client5.http.classic.methods}.Http{Get,Post,Put,Delete}",
    { settings: ["setURI", "setUri"] },
  ],
  // A variable of the template may stand for the host.
  [REST, sink("ssrf", "literal", "2+", { when: spelled("0", /^(\w+:\/\/)?[^/]*\{/) })],
  [`${FLUENT}{,.create}.{get,post,put,delete}.uri`, sink("ssrf", "request", "0 unseen")],
  ["java.net.Socket", sink("ssrf", "literal", "0")],
];

const OBJECTS: Row[] = [
  ["java.io.ObjectInputStream java.beans.XMLDecoder", { model: "carry" }],
  [
    "{java.io.{ObjectInputStream,ObjectInput},java.beans.XMLDecoder}.{readObject,readUnshared}",
    sink("deserialization", "literal", "receiver"),
  ],
  [
    `com.thoughtworks.xstream.XStream.fromXML org.yaml.snakeyaml.Yaml.{load,loadAll,loadAs}
     {${COMMONS}.lang{,3},${SPRING}.util}.SerializationUtils.deserialize com.esotericsoftware.kryo.Kryo.readClassAndObject`,
    sink("deserialization", "literal"),
  ],
];

export const SYSTEM: Row[] = [...PROCESSES, ...CODE, ...STORAGE, ...NETWORK, ...OBJECTS];

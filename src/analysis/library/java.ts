import {
  CLEANS_MARKUP,
  ESCAPES_HTML,
  ESCAPES_HTML_BUT_APOSTROPHES,
  ESCAPES_HTML_TEXT,
  encodesUrl,
  HEXADECIMAL,
  marking,
  removing,
  TAKES_FILE_NAME,
} from "./sanitizers.js";
import { modelled, type Row, sink, type Table } from "./table.js";

const REQUEST =
  "{javax.servlet.{ServletRequest,http.HttpServletRequest{,Wrapper}},org.springframework.web.context.request.WebRequest}";
const RESPONSE = "javax.servlet.{ServletResponse,http.HttpServletResponse}";
const STATEMENT = "java.sql.{Statement,PreparedStatement,CallableStatement}";
const TEMPLATE = "org.springframework.jdbc.core.{JdbcTemplate,JdbcOperations,namedparam.NamedParameterJdbcTemplate}";
const DIRECTORY = "javax.naming.{directory.{DirContext,InitialDirContext},ldap.{LdapContext,InitialLdapContext}}";
const ENCODER = "org.owasp.esapi.Encoder";
const ESCAPE_UTILS = "org.apache.commons.{lang,lang3,text}.StringEscapeUtils";
const BASE64 = "org.apache.commons.codec.binary.Base64";
const FILE = "java.io.File";
const PATH = "java.nio.file.Path";
const FILES = "java.nio.file.Files";
const STRING = "java.lang.String";

const SOURCES: Row[] = [
  [
    `${REQUEST}.{getParameter,getHeader,getQueryString,getRequestURI,getRequestURL,getPathInfo,getRequestedSessionId,getRemoteUser}`,
    { source: "string" },
  ],
  [
    `${REQUEST}.{getParameterValues,getParameterMap,getParameterNames,getHeaders,getHeaderNames,getCookies,getInputStream,getReader,getPart,getParts}`,
    { source: "any" },
  ],
  ["java.net.Socket.getInputStream", { source: "any" }],
];

const SINKS: Row[] = [
  [
    `${STATEMENT}.{execute,executeQuery,executeUpdate,executeLargeUpdate,addBatch} *.{executeQuery,executeUpdate}`,
    sink("sql", "sql", "0 prepared"),
  ],
  [
    "{java.sql.Connection,*}.{prepareStatement,prepareCall}",
    { ...sink("sql", "sql"), model: "carry", returns: "java.sql.PreparedStatement" },
  ],
  ["{java.sql.Connection,*}.createStatement", { model: "unrelated", returns: "java.sql.Statement" }],
  [
    `${TEMPLATE}.{execute,update,query,queryFor{Object,List,Map,RowSet,Int,Long,Stream}} *.{createQuery,createNativeQuery,createSQLQuery,queryFor{Object,List,Map,RowSet}}`,
    sink("sql", "sql"),
  ],
  [`${TEMPLATE}.batchUpdate`, sink("sql", "sql", "0 strings")],
  [
    "{org.bson.Document,com.mongodb.BasicDBObject,com.mongodb.util.JSON}.parse org.springframework.data.mongodb.core.query.BasicQuery",
    sink("nosql", "code"),
  ],
  ["java.lang.Runtime.getRuntime", { model: "unrelated", returns: "java.lang.Runtime" }],
  ["java.lang.Runtime.exec", sink("command", "command-line")],
  ["java.lang.Runtime.exec", sink("command", "literal", "1")],
  ["java.lang.Runtime.exec", sink("command", "setting", "2")],
  ["java.lang.ProcessBuilder{,.command}", { ...sink("command", "command-line", "all"), model: "hold-command" }],
  ["java.lang.ProcessBuilder.start", sink("command", "command-line", "held")],
  [
    "javax.script.ScriptEngine{,Manager.getEngineByName}.eval groovy.lang.GroovyShell.{evaluate,parse} *.parseExpression ognl.Ognl.getValue org.mvel2.MVEL.eval",
    sink("code", "code"),
  ],
  [`${DIRECTORY}.search org.springframework.ldap.core.LdapTemplate.search`, sink("ldap", "ldap-name")],
  [`${DIRECTORY}.search org.springframework.ldap.core.LdapTemplate.search`, sink("ldap", "ldap-filter", "1")],
  [
    "javax.xml.xpath.XPathFactory.newInstance.newXPath javax.xml.xpath.XPathFactory.newXPath",
    { model: "unrelated", returns: "javax.xml.xpath.XPath" },
  ],
  [
    "javax.xml.xpath.XPath.{evaluate,evaluateExpression,compile} *.{selectNodes,selectSingleNode}",
    sink("xpath", "xpath"),
  ],
  [FILE, { ...sink("path", "file", "result", { prepares: true }), model: "join-paths", returns: FILE }],
  [
    `java.nio.file.Paths.get ${PATH}.of`,
    { ...sink("path", "file", "result", { prepares: true }), model: "join-paths", returns: PATH },
  ],
  [
    `${PATH}.resolve`,
    { ...sink("path", "file", "result", { prepares: true }), model: "join-rooted-paths", returns: PATH },
  ],
  [
    `java.io.{FileInputStream,FileOutputStream,FileReader,FileWriter,RandomAccessFile} org.springframework.core.io.FileSystemResource org.apache.commons.io.FileUtils.{readFileToString,readFileToByteArray,writeStringToFile} *.transferTo`,
    sink("path", "file"),
  ],
  [
    `${FILES}.{newInputStream,newOutputStream,newBufferedReader,newBufferedWriter,readAllBytes,readAllLines,readString,lines,write,writeString,delete,deleteIfExists,exists,createFile,size}`,
    sink("path", "file"),
  ],
  [`${FILES}.{readAllBytes,readString}`, { marks: ["file-content"] }],
  [`${FILES}.{list,walk,createDirectory,createDirectories}`, sink("path", "folder")],
  [`${FILES}.{copy,move}`, sink("path", "file", "paths")],
  [`${FILE}.{exists,isFile,delete,createNewFile,length,renameTo}`, sink("path", "file", "receiver 0")],
  [`${FILE}.{list,listFiles,mkdir,mkdirs}`, sink("path", "folder", "receiver")],
  ["java.net.URL.{openConnection,openStream,getContent}", sink("ssrf", "request", "receiver")],
  [
    "org.springframework.web.client.RestTemplate.{{get,post}For{Object,Entity},exchange,put,delete} org.apache.http.client.methods.Http{Get,Post,Put,Delete} java.net.http.HttpRequest.newBuilder{,.uri} org.jsoup.Jsoup.connect okhttp3.Request.Builder.url",
    sink("ssrf", "request"),
  ],
  [`${RESPONSE}.{getWriter,getOutputStream}`, { model: "unrelated", returns: "Page" }],
  ["{Page,javax.servlet.jsp.JspWriter}.{print,println,append}", sink("xss", "html", "0", { streams: true })],
  [
    "{Page,javax.servlet.jsp.JspWriter}.write",
    { ...sink("xss", "html", "result", { streams: true }), model: "characters-written" },
  ],
  ["Page.{printf,format}", { ...sink("xss", "html", "result", { streams: true }), model: "percent-format" }],
  [`${RESPONSE}.sendRedirect org.springframework.web.servlet.view.RedirectView`, sink("redirect", "redirect")],
  ["java.io.ObjectInputStream java.beans.XMLDecoder", { model: "carry" }],
  [
    "{java.io.ObjectInputStream,java.beans.XMLDecoder}.{readObject,readUnshared}",
    sink("deserialization", "literal", "receiver"),
  ],
  [
    "com.thoughtworks.xstream.XStream.fromXML org.yaml.snakeyaml.Yaml.load org.apache.commons.lang{,3}.SerializationUtils.deserialize",
    sink("deserialization", "literal"),
  ],
];

const SANITIZERS: Row[] = [
  ["org.owasp.esapi.ESAPI.encoder", { model: "unrelated", returns: ENCODER }],
  [
    `${ENCODER}.encodeFor{HTML,HTMLAttribute,XML} org.owasp.encoder.Encode.for{Html,Xml} org.springframework.web.util.HtmlUtils.htmlEscape{,Decimal,Hex} ${ESCAPE_UTILS}.escapeXml{,10,11} com.google.common.html.HtmlEscapers.htmlEscaper.escape`,
    ESCAPES_HTML,
  ],
  [`${ESCAPE_UTILS}.escapeHtml{,3,4}`, ESCAPES_HTML_BUT_APOSTROPHES],
  ["org.owasp.encoder.Encode.forHtmlContent", ESCAPES_HTML_TEXT],
  ["org.owasp.encoder.Encode.forHtmlAttribute", removing(["xss"], "<\"'")],
  ["org.owasp.html.PolicyFactory.sanitize", CLEANS_MARKUP],
  [`java.net.URLEncoder.encode ${ENCODER}.encodeForURL org.owasp.encoder.Encode.forUriComponent`, encodesUrl("*+~", 2)],
  [`${ENCODER}.encodeForSQL`, marking("sql", "quoted:sql", { operand: 1, maxArguments: 2 })],
  [
    `${ENCODER}.encodeForLDAP org.springframework.ldap.support.LdapEncoder.filterEncode`,
    marking("ldap", "ldap-filter"),
  ],
  [
    `${ENCODER}.encodeForDN org.springframework.ldap.support.LdapEncoder.nameEncode javax.naming.ldap.Rdn.escapeValue`,
    marking("ldap", "ldap-name"),
  ],
  [`${ENCODER}.encodeForXPath`, removing(["xpath"], "'\"")],
  [`org.apache.commons.io.FilenameUtils.getName ${FILE}.getName ${PATH}.getFileName`, TAKES_FILE_NAME],
  [
    "java.util.UUID.fromString",
    {
      sanitizer: {
        weaknesses: ["sql", "nosql", "command", "path", "xss", "ldap", "xpath", "ssrf", "redirect"],
        leaves: HEXADECIMAL,
      },
    },
  ],
];

const BEHAVIOUR: Row[] = [
  [`${FILE}.{separator,separatorChar}`, { constant: "/" }],
  ["java.util.regex.Pattern.CASE_INSENSITIVE", { constant: 2 }],
  ["java.util.regex.Pattern.MULTILINE", { constant: 8 }],
  ["java.util.regex.Pattern.DOTALL", { constant: 16 }],
  ["java.nio.charset.StandardCharsets.* java.util.Locale.{US,ROOT,ENGLISH}", { isFixed: true }],
  ["java.net.URL", { model: "parse-url", returns: "java.net.URL" }],
  ["java.net.URI{,.create}", { model: "parse-url", returns: "java.net.URI" }],
  ["java.net.URI.toURL", { model: "to-string", returns: "java.net.URL" }],
  ["java.net.URL.toURI", { model: "to-string", returns: "java.net.URI" }],
  [`${FILE}.toPath ${PATH}.toAbsolutePath`, { model: "to-string", returns: PATH }],
  [`${PATH}.toFile ${FILE}.getAbsoluteFile`, { model: "to-string", returns: FILE }],
  [`${FILE}.getCanonicalFile`, { model: "resolve-path", returns: FILE }],
  [`${PATH}.{normalize,toRealPath}`, { model: "normalize-path", returns: PATH }],
  ["java.io.File{Input,Output}Stream.getFD", { model: "unrelated", marks: ["safe:path"] }],
  ["*.getClass [class]", { model: "unrelated", returns: "java.lang.Class" }],
  ["java.lang.Class.getClassLoader", { model: "unrelated", returns: "java.lang.ClassLoader" }],
  ["java.lang.{Class,ClassLoader}.getResource", { model: "text-of-arguments", returns: "java.net.URL" }],
  ["java.util.Base64.get{,Url,Mime}{Encoder,Decoder}", { model: "unrelated", returns: "Codec" }],
  [
    "java.lang.{Object,Exception,Long,Double,Float,Short,Byte,Boolean,Character,CharSequence,Thread} java.util.{List,Map,Set,Collection} java.io.PrintWriter javax.servlet.http.{Cookie,HttpServlet}",
    {},
  ],
  ...modelled({
    "to-string": `${STRING}{,.valueOf,.copyValueOf} java.lang.{Integer,Long}.toString java.util.Objects.toString {string,builder,*}.toString string.intern ${FILE}.{getPath,getAbsolutePath} java.net.URL.toExternalForm`,
    "parse-number":
      "java.lang.{Integer.{parseInt,valueOf},Long.{parseLong,valueOf},Double.{parseDouble,valueOf},Float.parseFloat,Short.parseShort} java.math.{BigDecimal,BigInteger}",
    "to-number": "java.lang.Math.{abs,min,max,round} *.{intValue,longValue}",
    length: "{string,builder}.length {list,set,map}.size",
    number: "java.lang.System.{currentTimeMillis,nanoTime} string.{lastIndexOf,compareTo,hashCode} builder.indexOf",
    boolean: "{string,list,set,map}.isEmpty string.{isBlank,endsWith} java.lang.Boolean.parseBoolean",
    "is-digits": "org.apache.commons.lang{,3}.StringUtils.isNumeric",
    "is-alphanumeric": "org.apache.commons.lang{,3}.StringUtils.{isAlphanumeric,isAlpha}",
    fixed: "java.util.UUID.randomUUID java.lang.System.lineSeparator",
    "system-property": "java.lang.System.getProperty",
    text: `java.net.URLDecoder.decode java.net.{URI,URL}.{getPath,getFile} ${FILE}.getParent ${ENCODER}.{canonicalize,decodeForHTML} ${ESCAPE_UTILS}.unescapeHtml{,4}`,
    "text-of-arguments": `Codec.encodeToString ${BASE64}.encodeBase64String`,
    "new-bytes": `Codec.{encode,decode} ${BASE64}.{encodeBase64,decodeBase64}`,
    "new-builder": "java.lang.{StringBuilder,StringBuffer} string.{getBytes,toCharArray}",
    "append-text": "builder.append",
    "edit-text": "builder.{insert,replace,delete,deleteCharAt,reverse,setLength,setCharAt}",
    piece: "string.{trim,strip,stripLeading,stripTrailing} Match.group",
    repeat: "string.repeat",
    slice: "{string,builder}.{substring,subSequence}",
    "character-at": "{string,builder}.charAt",
    "change-case": "string.{toLowerCase,toUpperCase}",
    concat: "string.concat",
    split: "string.split",
    "replace-all": "string.replace",
    "subject-replace": "string.replaceAll",
    "percent-format": `${STRING}.format string.formatted`,
    "join-with": `${STRING}.join`,
    equals: "string.{equals,contentEquals} java.util.Objects.equals",
    "equals-in-any-case": "string.equalsIgnoreCase",
    contains: "{string,list,set}.contains map.containsKey",
    "index-of": "{string,list}.indexOf",
    "starts-with": "string.startsWith",
    "compile-pattern": "java.util.regex.Pattern.compile",
    "pattern-full-match": "java.util.regex.Pattern.matches Match.matches",
    "subject-full-match": "string.matches",
    matcher: "pattern.matcher",
    "pattern-search": "Match.find",
    "pattern-replace": "Match.replaceAll",
    "resolve-path": `${FILE}.getCanonicalPath`,
    "is-below": `${PATH}.startsWith`,
    host: "java.net.{URI,URL}.getHost",
    "new-list": "java.util.{ArrayList,LinkedList,Vector} list.toArray",
    "new-set": "java.util.{HashSet,LinkedHashSet,TreeSet}",
    "new-map": "java.util.{HashMap,LinkedHashMap,TreeMap,Hashtable,concurrent.ConcurrentHashMap}",
    "new-array": "[array]",
    "list-of": "java.util.{Arrays.asList,Collections.singletonList}",
    "immutable-of": "java.util.{List,Set}.of",
    "map-of": "java.util.Map.of",
    identity: "java.util.Collections.unmodifiable{List,Set,Map} java.util.Objects.requireNonNull",
    keys: "map.keySet",
    values: "map.values",
    insert: "list.{add,addLast,addElement} set.add",
    "append-all": "{list,set}.addAll",
    prepend: "list.addFirst",
    "take-at": "list.remove",
    get: "{list,map}.get map.getOrDefault list.elementAt",
    put: "map.put list.set",
    absorb: "*.{add,addAll,put,append,push,offer,insert,setProperty,setAttribute,putAll,addElement}",
    fill: "*.read",
    exit: "java.lang.System.exit",
    unrelated: `java.lang.System.{out,err}.* *.{info,warn,debug,error,close,flush,printStackTrace,setParameter} ${STATEMENT}.* ${RESPONSE}.* javax.xml.xpath.XPath.compile.evaluate`,
  }),
];

export const JAVA: Table = {
  rows: [...SOURCES, ...SINKS, ...SANITIZERS, ...BEHAVIOUR],
  framework: {
    routes: /^((Request|Get|Post|Put|Patch|Delete)Mapping|GET|POST|PUT|DELETE)$/,
    bodies: /^(RestController|ResponseBody|Path)$/,
    inputs:
      /^(Request(Param|Body|Header|Part)|PathVariable|CookieValue|MatrixVariable|ModelAttribute|(Query|Path|Form|Header|Cookie)Param)$/,
    injections: /^(AuthenticationPrincipal|Value|Context)$/,
    boundTypes: /^(String|MultipartFile)/,
    registrations: {},
    conventions: [{ matches: /#do(Get|Post|Put|Delete)\(/, takes: [] }],
    parameterTypes: {},
    parameterNames: {},
  },
};

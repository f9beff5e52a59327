// Strings, numbers, patterns, addresses and encodings.
import { encodesUrl, WRITES_DATE } from "../sanitizers.js";
import { modelled, type Row } from "../table.js";

export const ENCODER = "org.owasp.esapi.Encoder";
export const ESCAPE_UTILS = "org.apache.commons.{lang,lang3,text}.StringEscapeUtils";
const STRING_UTILS = "org.apache.commons.lang{,3}.StringUtils";
const BASE64 = "org.apache.commons.codec.binary.Base64";
const STRING = "java.lang.String";

export const STANDARD: Row[] = [
  ["java.lang.System.{in,getenv,getProperty} java.util.Properties.getProperty", { isLocal: true }],
  ["java.time.{LocalDate,LocalTime,LocalDateTime,Instant,OffsetDateTime}.parse java.sql.Date.valueOf", WRITES_DATE],
  ["org.owasp.esapi.ESAPI.encoder", { model: "unrelated", returns: ENCODER }],
  // Not for paths: a `File` that is made from a `URI` decodes it.
  [
    `java.net.URLEncoder.encode ${ENCODER}.encodeForURL org.owasp.encoder.Encode.forUriComponent`,
    encodesUrl("*+~", { maxArguments: 2, weaknesses: ["ssrf", "redirect", "xss"] }),
  ],
  ["java.util.regex.Pattern.CASE_INSENSITIVE", { constant: 2 }],
  ["java.util.regex.Pattern.MULTILINE", { constant: 8 }],
  ["java.util.regex.Pattern.DOTALL", { constant: 16 }],
  ["java.nio.charset.StandardCharsets.* java.util.Locale.{US,ROOT,ENGLISH}", { isFixed: true }],
  ["java.net.URL", { model: "parse-url", returns: "java.net.URL" }],
  ["java.net.URI{,.create}", { model: "parse-url", returns: "java.net.URI" }],
  ["java.net.URI.toURL", { model: "to-string", returns: "java.net.URL" }],
  ["java.net.URL.toURI", { model: "to-string", returns: "java.net.URI" }],
  ["java.net.URI.{resolve,normalize}", { model: "text", returns: "java.net.URI" }],
  ["*.getClass [class]", { model: "unrelated", returns: "java.lang.Class" }],
  ["java.lang.Class.getClassLoader", { model: "unrelated", returns: "java.lang.ClassLoader" }],
  ["java.lang.{Class,ClassLoader}.getResource", { model: "text-of-arguments", returns: "java.net.URL" }],
  ["java.util.Base64.get{,Url,Mime}{Encoder,Decoder}", { model: "unrelated", returns: "Codec" }],
  [
    `java.lang.{Object,Exception,Long,Double,Float,Short,Byte,Boolean,Character,CharSequence,Thread}
     java.util.{List,Map,Set,Collection}`,
    {},
  ],
  ...modelled({
    "to-string": `${STRING}{,.valueOf,.copyValueOf} java.lang.{Integer,Long}.toString java.util.Objects.toString
      {string,builder,*}.toString string.intern java.net.URL.toExternalForm`,
    "parse-number": `java.lang.{Integer.{parseInt,valueOf},Long.{parseLong,valueOf},Double.{parseDouble,valueOf}}
      java.lang.{Float.parseFloat,Short.parseShort} java.math.{BigDecimal,BigInteger}`,
    "to-number": "java.lang.Math.{abs,min,max,round} *.{intValue,longValue}",
    length: "{string,builder}.length",
    number: "java.lang.System.{currentTimeMillis,nanoTime} string.{lastIndexOf,compareTo,hashCode} builder.indexOf",
    boolean: "string.{isBlank,endsWith} java.lang.Boolean.parseBoolean",
    "is-digits": `${STRING_UTILS}.isNumeric java.lang.Character.isDigit`,
    "is-alphanumeric": `${STRING_UTILS}.{isAlphanumeric,isAlpha} java.lang.Character.{isLetter,isLetterOrDigit}`,
    "copies-into": "java.lang.System.arraycopy string.getChars",
    fixed: "java.util.UUID.randomUUID java.lang.System.lineSeparator",
    "system-property": "java.lang.System.getProperty",
    text: `java.net.URLDecoder.decode java.net.{URI,URL}.{getPath,getFile} ${ENCODER}.{canonicalize,decodeForHTML}
      ${ESCAPE_UTILS}.unescapeHtml{,4} string.replaceFirst`,
    "text-of-arguments": `Codec.encodeToString ${BASE64}.encodeBase64String`,
    parsed: `com.fasterxml.jackson.databind.ObjectMapper.{readValue,readTree,convertValue,writeValueAsString}
      java.lang.{IllegalArgument,IllegalState,Runtime,Security}Exception`,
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
    contains: "string.contains",
    "index-of": "string.indexOf",
    "starts-with": "string.startsWith",
    "compile-pattern": "java.util.regex.Pattern.compile",
    "pattern-full-match": "java.util.regex.Pattern.matches Match.matches",
    "subject-full-match": "string.matches",
    matcher: "pattern.matcher",
    "pattern-search": "Match.find",
    "pattern-replace": "Match.replaceAll",
    host: "java.net.URI.getHost",
    // It reads "http://a\\@b" as the host b, and a browser as a.
    "client-host": "java.net.URL.getHost",
    identity: "java.util.Objects.requireNonNull",
    exit: "java.lang.System.exit",
    unrelated: "java.lang.System.{out,err}.* *.{info,warn,debug,error,close,flush,printStackTrace}",
  }),
];

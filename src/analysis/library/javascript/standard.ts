// Strings, numbers, patterns and addresses, and the packages that check them.
import { encodesUrl } from "../sanitizers.js";
import { modelled, type Row } from "../table.js";

export const STANDARD: Row[] = [
  ["encodeURIComponent querystring.escape", encodesUrl("!~*'()")],
  ["URL url.URL", { model: "resolve-url", returns: "Url" }],
  ["Url.{hostname,host,origin}", { model: "host" }],
  ["Url.{href,toString}", { model: "to-string" }],
  ["Url.searchParams URLSearchParams", { returns: "Parameters" }],
  ["Parameters.get", { model: "lookup" }],
  ...modelled({
    "to-string": "String {string,builder,*}.toString string.valueOf",
    "to-number": `Number{,.parseInt,.parseFloat} parseInt parseFloat BigInt Math.{floor,ceil,round,trunc,abs,min,max}
      {lodash,validator}.{toInt,toInteger,toNumber}`,
    number: "Date.now Math.{random,pow} string.{lastIndexOf,charCodeAt,localeCompare} *.getTime",
    "is-number": "Number.{isInteger,isSafeInteger,isFinite}",
    "is-not-numeric": "isNaN",
    "is-numeric": "isFinite",
    "is-digits": "validator.{isInt,isFloat,isNumeric,isPort}",
    "is-alphanumeric": "validator.{isAlphanumeric,isAlpha,isMongoId,isHexadecimal}",
    "is-hexadecimal": "validator.isUUID uuid.validate net.isIPv4",
    boolean: "Boolean Array.isArray string.endsWith",
    fixed: "crypto.randomUUID uuid.v4",
    text: "string.{padStart,padEnd,normalize} decodeURI{,Component} encodeURI unescape atob btoa querystring.unescape",
    json: "JSON.stringify",
    piece: "string.{trim,trimStart,trimEnd,toFixed}",
    repeat: "string.repeat",
    slice: "string.{slice,substring,substr}",
    "character-at": "string.{charAt,at}",
    "change-case": "string.{toLowerCase,toUpperCase}",
    concat: "string.concat",
    split: "string.split",
    "replace-first": "string.replace",
    "replace-all": "string.replaceAll",
    "percent-format": "util.format",
    contains: "string.includes",
    "index-of": "string.indexOf",
    "starts-with": "string.startsWith",
    "compile-pattern": "RegExp",
    "pattern-search": "pattern.{test,exec}",
    "subject-search": "string.match",
    promisified: "util.promisify bluebird.promisify",
    bound: "*.bind",
    exit: "process.exit",
    unrelated:
      "console.* Error TypeError *.{catch,finally,toArray,sort,limit,skip,listen,pipe,info,warn,debug,error,log}",
  }),
];

// Databases, directories and XML documents.
import { ALPHANUMERIC } from "../../values/characters.js";
import { marking } from "../sanitizers.js";
import { type Row, sink, spelled, TEXT } from "../table.js";

const MYSQL = "{mysql,mysql2,mysql2.promise,sqlstring}{,.createConnection,.createPool}";
const LDAP = "{ldapjs.createClient,ldapts.Client}";

const SQL: Row[] = [
  [
    `*.{query,execute,prepare,raw,unsafe,literal,$queryRawUnsafe,$executeRawUnsafe} ${MYSQL}.{query,execute}
     *.{where,andWhere,orWhere,having,orderBy,groupBy,join,from}Raw`,
    sink("sql", "sql"),
  ],
  // In a query builder, text with an operator is SQL, and a bare word is the name of a column.
  [
    "*.{where,andWhere,orWhere,having}",
    sink("sql", "sql", "0", { when: spelled("0", /^[^{<?].*([=<>]|\b(like|in|is)\b)/is) }),
  ],
  ["*.{orderBy,addOrderBy}", sink("sql", "sql", "0 1", { when: spelled("0", /^\w+\.|^…?\w*\s\w*…/) })],
  ["Database.{run,get,all,each,exec,any,one,none,many,oneOrNone,manyOrNone}", sink("sql", "sql")],
  [
    "*.{run,get,all,each,exec}",
    sink("sql", "sql", "0", {
      when: spelled("0", /^\s*(select\s.*from|insert\s+into|update\s.*set|delete\s+from)\s/is),
    }),
  ],
  // pg-promise puts these values in as they are.
  [
    "{Database,*}.query Database.{each,any,one,none,many,oneOrNone,manyOrNone}",
    sink("sql", "literal", "1", { when: spelled("0", /\$[{(<[/]?\w+(:raw|:value|\^|#)/) }),
  ],
  ["Database.query", sink("sql", "sql")],
  ["{sqlite3,sqlite3.verbose}.Database better-sqlite3 sqlite.{open,DatabaseSync} pg-promise", { returns: "Database" }],
  [
    `${MYSQL}.{escape,escapeId} pg{,.Client}.{escapeLiteral,escapeIdentifier} pg-format.{literal,ident}`,
    marking("sql", "sql-literal"),
  ],
  [`${MYSQL}.format`, { model: "fill-placeholders" }],
];

const DOCUMENTS: Row[] = [
  [
    `*.{find,findOne,findOneAndUpdate,findOneAndDelete,findOneAndRemove,findOneAndReplace,findAndModify}
     *.{updateOne,updateMany,replaceOne,deleteOne,deleteMany,countDocuments,aggregate} Collection.{update,remove,count,exists}`,
    // Mappers for SQL have methods of these names, and take their conditions under `where`.
    sink("nosql", "query", "0", { unless: spelled("0.where", /^\{/) }),
  ],
  [
    "*.{findOneAndUpdate,findAndModify,updateOne,updateMany} Collection.update",
    sink("nosql", "query", "1", { isQuiet: true }),
  ],
  ["*.collection mongoose.model", { returns: "Collection", model: "unrelated" }],
  ["*.$where", sink("nosql", "code")],
  ["{mongodb,bson,mongoose.Types}.{ObjectId,ObjectID}", { sanitizer: { weaknesses: ["nosql"], leaves: ALPHANUMERIC } }],
  // It removes operators from objects, and leaves text as it is, which `$where` would still run.
  ["mongo-sanitize", { sanitizer: { weaknesses: ["nosql"], maxArguments: 1 } }],
];

const FILTER = spelled("1.filter", /^\s*\(.*=/s);

const DIRECTORIES: Row[] = [
  [`${LDAP}.{search,bind,del,modify}`, sink("ldap", "ldap-name")],
  [`${LDAP}.search`, sink("ldap", "ldap-filter", "1")],
  ["*.search", sink("ldap", "ldap-name", "0", { when: FILTER })],
  ["*.search", sink("ldap", "ldap-filter", "1.filter", { when: FILTER })],
  ["{ldapjs,ldapjs.filters,ldapts}.EqualityFilter", { model: "unrelated" }],
];

const XML: Row[] = [
  [
    "xpath.{select,select1,evaluate,parse} document.evaluate libxmljs{,2}.parseXml{,String}.{get,find}",
    sink("xpath", "xpath"),
  ],
  // The function that it returns goes by the same name.
  ["xpath.useNamespaces", sink("xpath", "xpath", "0", { when: spelled("0", TEXT) })],
];

export const STORES: Row[] = [...SQL, ...DOCUMENTS, ...DIRECTORIES, ...XML];

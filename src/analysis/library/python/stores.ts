// Databases, directories and XML documents.
import { IDENTIFIES, marking } from "../sanitizers.js";
import { modelled, type Row, sink, spelled } from "../table.js";

const PSYCOPG = "{psycopg,psycopg2}.sql";
const ELEMENT = "{xml.etree.ElementTree,xml.etree.cElementTree,defusedxml.ElementTree,lxml.etree}";

const SQL: Row[] = [
  [
    `*.{execute,executemany,executescript,exec_driver_sql,execute_sql,raw,mogrify,fetchrow,fetchval,copy_expert}
     sqlalchemy{,.sql,.sql.expression}.{text,literal_column} django.db.models{,.expressions}.RawSQL pandas.read_sql{,_query}`,
    sink("sql", "sql", "0 sql query operation statement raw_query text"),
  ],
  [
    "*.{fetch,fetch_all,fetch_one}",
    sink("sql", "sql", "0 query", { when: spelled("0 query", /^\s*(select|with)\b/i) }),
  ],
  ["psycopg2.extensions.AsIs", sink("sql", "literal")],
  ["*.extra", sink("sql", "literal", "0 select")],
  ["*.extra", sink("sql", "sql", "1 3 4 where tables order_by")],
  [`${PSYCOPG}.{Identifier,Literal}`, marking("sql", "sql-literal")],
  ["{pymysql,pymysql.converters,MySQLdb}.escape_string", marking("sql", "quoted:sql")],
  ["*.{fetchone,fetchall,fetchmany}", { isLocal: true }],
  ["*.query", { model: "fetches", isLocal: true }],
  ...modelled({
    identity: `sqlalchemy{,.sql,.sql.expression}.text ${PSYCOPG}.SQL`,
    receiver: "string.bindparams",
    unrelated: "*.{fetchone,fetchall,fetchmany,cursor,commit,rollback}",
  }),
];

const DOCUMENTS: Row[] = [
  [
    `*.{find,find_one,find_one_and_update,find_one_and_replace,find_one_and_delete,count_documents,aggregate}
     *.{update_one,update_many,replace_one,delete_one,delete_many}`,
    sink("nosql", "query", "0 filter pipeline"),
  ],
  ["*.{find_one_and_update,update_one,update_many}", sink("nosql", "query", "1 update", { isQuiet: true })],
  ["uuid.UUID bson{,.objectid}.ObjectId", IDENTIFIES],
];

const FILTER = spelled("1 search_filter", /^\s*\(.*=/s);

const DIRECTORIES: Row[] = [
  ["*.{search_s,search_st,search_ext,search_ext_s}", sink("ldap", "ldap-name", "0 base")],
  ["*.{search_s,search_st,search_ext,search_ext_s}", sink("ldap", "ldap-filter", "2 filterstr")],
  ["ldap.initialize.search", sink("ldap", "ldap-name", "0 base")],
  ["ldap.initialize.search", sink("ldap", "ldap-filter", "2 filterstr")],
  ["ldap3.Connection.{search,extend.standard.paged_search}", sink("ldap", "ldap-name", "0 search_base")],
  ["ldap3.Connection.{search,extend.standard.paged_search}", sink("ldap", "ldap-filter", "1 search_filter")],
  ["*.search", sink("ldap", "ldap-name", "0 search_base", { when: FILTER })],
  ["*.search", sink("ldap", "ldap-filter", "1 search_filter", { when: FILTER })],
  ["ldap3.Connection.{add,delete,modify} *.{add_s,delete_s,modify_s}", sink("ldap", "ldap-name", "0 dn")],
  ["{ldap.filter,ldap3.utils.conv}.escape_filter_chars", marking("ldap", "ldap-filter")],
  ["ldap.dn.escape_dn_chars ldap3.utils.dn.escape_rdn", marking("ldap", "ldap-name")],
];

const XML: Row[] = [
  [
    `*.{xpath,findtext,iterfind} lxml.etree.{XPath,ETXPath,XPathEvaluator.evaluate} elementpath.Selector
     ${ELEMENT}.{parse,parse.getroot,fromstring,XML}.{find,findall}`,
    sink("xpath", "xpath", "0 path _path match"),
  ],
  ["*.{find,findall}", sink("xpath", "xpath", "0", { when: spelled("0", /^\.?\/\/|^[\w./*]+\[@?\w+\s*=/) })],
  ["elementpath.{select,iter_select}", sink("xpath", "xpath", "1 path")],
];

export const STORES: Row[] = [...SQL, ...DOCUMENTS, ...DIRECTORIES, ...XML];

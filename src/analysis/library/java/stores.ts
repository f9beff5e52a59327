// Databases, directories and XML documents.
import { IDENTIFIES, marking, removing } from "../sanitizers.js";
import { modelled, type Row, sink, spelled } from "../table.js";
import { ENCODER } from "./standard.js";

const STATEMENT = "java.sql.{Statement,PreparedStatement,CallableStatement}";
const JDBC = "org.springframework.jdbc.core";
const TEMPLATE = `${JDBC}.{JdbcTemplate,JdbcOperations,namedparam.NamedParameterJdbc{Template,Operations}}`;
const QUERY = "{javax.persistence.{Query,TypedQuery},org.hibernate{,.query}.{Query,NativeQuery,SQLQuery}}";
const DIRECTORY = "javax.naming.{directory.{DirContext,InitialDirContext},ldap.{LdapContext,InitialLdapContext}}";
const SPRING_LDAP = "org.springframework.ldap";

const SQL: Row[] = [
  [
    `${STATEMENT}.{execute,executeQuery,executeUpdate,executeLargeUpdate,addBatch} *.{executeQuery,executeUpdate}`,
    sink("sql", "sql", "0 prepared"),
  ],
  [
    "{java.sql.Connection,*}.{prepareStatement,prepareCall}",
    { ...sink("sql", "sql"), model: "carry", returns: "java.sql.PreparedStatement" },
  ],
  ["{java.sql.Connection,*}.createStatement", { model: "unrelated", returns: "java.sql.Statement" }],
  [`${STATEMENT}.execute{,Large}Batch`, sink("sql", "setting", "unseen")],
  ["java.sql.ResultSet.get{String,NString,Object}", { isLocal: true }],
  ["*.getJdbcTemplate", { model: "unrelated", returns: `${JDBC}.JdbcTemplate` }],
  [
    `${TEMPLATE}.{execute,update,query,queryFor{Object,List,Map,RowSet,Int,Long,Stream}} *.queryFor{Object,List,Map,RowSet}
     ${JDBC}.simple.JdbcClient.sql`,
    sink("sql", "sql"),
  ],
  [`${TEMPLATE}.batchUpdate`, sink("sql", "sql", "0 strings")],
  ["*.create{,Native,SQL,Selection,Mutation}Query", { ...sink("sql", "sql"), returns: "javax.persistence.Query" }],
  [`${ENCODER}.encodeForSQL`, marking("sql", "quoted:sql", { operand: 1, maxArguments: 2 })],
  ...modelled({
    receiver: `${QUERY}.{setParameter,setString,setMaxResults,setFirstResult}`,
    unrelated: `${STATEMENT}.* ${QUERY}.{executeUpdate,getResultList,getSingleResult,list,uniqueResult} *.setParameter`,
  }),
];

const DOCUMENTS: Row[] = [
  [
    `{org.bson.{Document,BsonDocument},com.mongodb.BasicDBObject,com.mongodb.util.JSON}.parse
     com.mongodb.client.model.Filters.where`,
    sink("nosql", "code"),
  ],
  ["org.springframework.data.mongodb.core.query.BasicQuery", sink("nosql", "code", "all")],
  [
    "{org.bson.Document,com.mongodb.BasicDBObject}{,.append,.put}",
    sink("nosql", "code", "1", { when: spelled("0", /^\$where$/) }),
  ],
  ["java.util.UUID.fromString", IDENTIFIES],
];

const DIRECTORIES: Row[] = [
  [`${DIRECTORY}.{search,getAttributes,modifyAttributes,destroySubcontext}`, sink("ldap", "ldap-name")],
  [`${SPRING_LDAP}.core.LdapTemplate.{search,searchForObject,authenticate}`, sink("ldap", "ldap-name")],
  [
    `${DIRECTORY}.search ${SPRING_LDAP}.core.LdapTemplate.{search,searchForObject,authenticate}`,
    sink("ldap", "ldap-filter", "1"),
  ],
  // A name may be the address of a server that answers with a class to load.
  [`{javax.naming.{Context,InitialContext},${DIRECTORY}}.{lookup,doLookup}`, sink("code", "literal")],
  ["javax.naming.directory.BasicAttributes", { model: "unrelated" }],
  [`${ENCODER}.encodeForLDAP ${SPRING_LDAP}.support.LdapEncoder.filterEncode`, marking("ldap", "ldap-filter")],
  [
    `${ENCODER}.encodeForDN ${SPRING_LDAP}.support.LdapEncoder.nameEncode javax.naming.ldap.Rdn.escapeValue`,
    marking("ldap", "ldap-name"),
  ],
];

const XML: Row[] = [
  [
    "javax.xml.xpath.XPathFactory.newInstance.newXPath javax.xml.xpath.XPathFactory.newXPath",
    { model: "unrelated", returns: "javax.xml.xpath.XPath" },
  ],
  [
    "javax.xml.xpath.XPath.{evaluate,evaluateExpression,compile} *.{selectNodes,selectSingleNode}",
    sink("xpath", "xpath"),
  ],
  ["javax.xml.xpath.XPath.compile.evaluate", { model: "unrelated" }],
  [`${ENCODER}.encodeForXPath`, removing(["xpath"], "'\"")],
];

export const STORES: Row[] = [...SQL, ...DOCUMENTS, ...DIRECTORIES, ...XML];

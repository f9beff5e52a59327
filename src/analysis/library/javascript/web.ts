// Express, Fastify, Koa, Hono, Nest, Next.js and Node's own server, and the browser.
import { CLEANS_MARKUP, ESCAPES_HTML, WRITES_JSON } from "../sanitizers.js";
import { type Framework, modelled, type Row, sink, spelled } from "../table.js";

const NEXT_RESPONSE = "next.server.NextResponse";

const REQUESTS: Row[] = [
  ["{Request,Context}.{query,body,cookies,signedCookies,files,file,fields,payload,rawBody}", { source: "any" }],
  ["{Request,Context}.{params,headers}", { source: "any", returns: "Strings" }],
  [
    "{Request,Context}.{url,originalUrl,resolvedUrl,path,hostname,host,href,querystring,get,header} Request.text",
    { source: "string" },
  ],
  ["Request.{json,formData,parseBody,param,queries,nextUrl,on,read}", { source: "any" }],
  ["Strings.*", { model: "lookup", source: "string" }],
  ["Context.{request,req} Request.raw", { returns: "Request" }],
  ["Context.res", { returns: "Response" }],
  ["next.headers.{headers,cookies} next.navigation.{useSearchParams,useParams}", { source: "any" }],
  ["{location,document.location}.{search,hash,href} document.{URL,documentURI,referrer}", { source: "string" }],
];

const RESPONSES: Row[] = [
  // Express 4 still takes a status before the body.
  ["Response.send", sink("xss", "body", "0 1")],
  ["Response.end", sink("xss", "body", "0", { streams: true })],
  ["Response.write", sink("xss", "html", "0", { streams: true })],
  [`Response ${NEXT_RESPONSE}`, sink("xss", "html", "0", { when: spelled("1.headers", /html/i) })],
  ["Context.body", { assigned: { weakness: "xss", context: "body", operands: [] } }],
  [`{Response,Context,${NEXT_RESPONSE}}.json`, WRITES_JSON],
  ["{Response,Context}.{redirect,location}", sink("redirect", "redirect", "all")],
  [`next.navigation.{redirect,permanentRedirect} ${NEXT_RESPONSE}.redirect`, sink("redirect", "redirect")],
  ["Response.{set,header,setHeader,append}", sink("redirect", "redirect", "1", { when: spelled("0", /^location$/i) })],
  ["Response.{set,header,writeHead}", sink("redirect", "redirect", "0.location 1.location 2.location")],
  [
    "Response.{sendFile,sendfile,download}",
    sink("path", "file", "0", {
      unless: spelled("1.root 2.root", /^(?!(undefined|null|\/…?)?$)/),
      safeBecause: "With a root, the server refuses every path that leaves it.",
    }),
  ],
  ["Response.{sendFile,sendfile,download}", sink("path", "folder", "1.root 2.root")],
  ["Response.render", sink("path", "file")],
  // Some engines take the name of a layout from the data.
  ["Response.render", sink("path", "file", "1.layout|settings", { isQuiet: true })],
  ["express.static", sink("path", "folder")],
  ...modelled({
    "sets-header": "Response.{type,contentType,set,header,setHeader,writeHead,append}",
    receiver: "Response.{status,code,cookie}",
    unrelated: "Response.{jsonp,sendStatus} express{,.Router}.{get,post,put,patch,delete,all,use}",
  }),
];

const MARKUP: Row[] = [
  ["document.{write,writeln}", sink("xss", "html", "0", { streams: true })],
  ["document.{write,writeln}", sink("xss", "literal", "1+")],
  [
    "jsx:{dangerouslySetInnerHTML,srcDoc} *.{html,createContextualFragment,bypassSecurityTrustHtml}",
    sink("xss", "html"),
  ],
  ["*.insertAdjacentHTML", sink("xss", "html", "1")],
  ["*.{innerHTML,outerHTML,srcdoc}", { assigned: { weakness: "xss", context: "html", operands: [] } }],
  ["{,document.}location.{assign,replace}", sink("redirect", "navigation")],
  ["{,document.}location.href", { assigned: { weakness: "redirect", context: "navigation", operands: [] } }],
  [
    `ejs.{render,compile} pug.{render,compile} handlebars.compile nunjucks.{renderString,compile} dot.{template,compile}
     {lodash,underscore}.template`,
    sink("code", "template"),
  ],
  // They write some of their options into the code that they generate, and take options from the data too.
  [
    "ejs.{render,compile} pug.{render,compile}",
    sink("code", "literal", "1.settings|delimiter|outputFunctionName|escapeFunction|pretty 2", { isQuiet: true }),
  ],
  [
    `escape-html escape-goat.htmlEscape he.{encode,escape} {lodash,lodash-es,underscore,validator}.escape
     html-escaper.escape html-entities.encode handlebars{,.Utils}.escapeExpression`,
    ESCAPES_HTML,
  ],
  ["{dompurify,isomorphic-dompurify}.sanitize sanitize-html xss{,.filterXSS}", CLEANS_MARKUP],
  ["{dompurify,isomorphic-dompurify}.sanitize", { settings: ["setConfig", "addHook"] }],
  ["sanitize-html xss{,.filterXSS}", { settings: ["allowedTags", "allowedAttributes", "whiteList"] }],
];

export const WEB: Row[] = [...REQUESTS, ...RESPONSES, ...MARKUP];

const HANDLER = ["Request", "Response"];
const REGISTERS = ["get", "post", "put", "patch", "delete", "all", "use", "route", "createServer", "on"];
const REQUEST_TYPES = ["Request", "NextRequest", "NextApiRequest", "FastifyRequest", "IncomingMessage"];
const RESPONSE_TYPES = ["NextApiResponse", "FastifyReply", "ServerResponse"];

export const FRAMEWORK: Framework = {
  routes: /^(Get|Post|Put|Patch|Delete|All)$/,
  notPages: /^(Render|Redirect|Header\(.*content-type(?!.*html))/i,
  guards: /^(UseGuards|HttpCode|Api\w+)$/,
  converters: /^(Param|Query)\([^,]+,\s*(new )?Parse(Int|Float)Pipe(\(\))?\)$/,
  inputs: /^(Query|Param|Body|Headers|UploadedFile)$/,
  injections: /^Inject/,
  boundTypes: /^(?!)/,
  registrations: Object.fromEntries(REGISTERS.map((verb) => [verb, HANDLER])),
  conventions: [
    { matches: /(^|\/)route\.[jt]sx?#(GET|POST|PUT|PATCH|DELETE)\(/, takes: ["Request", "input"] },
    { matches: /(^|\/)pages\/api\/.*#default\(/, takes: HANDLER },
    { matches: /(^|\/)app\/(.*\/)?page\.[jt]sx?#default\(/, takes: ["input"] },
    { matches: /#getServerSideProps\(/, takes: ["Context"] },
    { matches: /#handler\(event\)/, takes: ["input"] },
  ],
  parameterTypes: Object.fromEntries([
    ...REQUEST_TYPES.map((type) => [type, "Request"]),
    ...RESPONSE_TYPES.map((type) => [type, "Response"]),
  ]),
  parameterNames: {
    req: "Request",
    request: "Request",
    res: "Response",
    response: "Response",
    reply: "Response",
    ctx: "Context",
    db: "Database",
  },
  contextNames: { c: "Context", ctx: "Context", context: "Context" },
};

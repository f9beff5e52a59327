// Servlets, Spring MVC and JAX-RS, and the encoders for pages.
import {
  CLEANS_MARKUP,
  ESCAPES_HTML,
  ESCAPES_HTML_BUT_APOSTROPHES,
  ESCAPES_HTML_TEXT,
  removing,
} from "../sanitizers.js";
import { type Framework, modelled, type Row, sink, spelled, TEXT } from "../table.js";
import { ENCODER, ESCAPE_UTILS } from "./standard.js";

const SPRING = "org.springframework.web";
const REQUEST = `{javax.servlet.{ServletRequest,http.HttpServletRequest{,Wrapper}},${SPRING}.context.request.WebRequest,${SPRING}.multipart.MultipartHttpServletRequest}`;
const RESPONSE = "javax.servlet.{ServletResponse,http.HttpServletResponse}";
const PAGE = "{Page,javax.servlet.jsp.JspWriter}";
const ENTITY = "org.springframework.http.ResponseEntity";
const JAX_RS = "javax.ws.rs.core";

const REQUESTS: Row[] = [
  [
    `${REQUEST}.get{Parameter,Header,QueryString,RequestURI,RequestURL,PathInfo,PathTranslated,ServletPath,ServerName}
     ${REQUEST}.get{RequestedSessionId,RemoteUser,ContentType}`,
    { source: "string" },
  ],
  [
    `${REQUEST}.get{ParameterValues,ParameterMap,ParameterNames,Headers,HeaderNames,Cookies,Reader,Part,Parts,File}
     ${JAX_RS}.UriInfo.get{QueryParameters,PathParameters,Path} ${JAX_RS}.HttpHeaders.get{HeaderString,RequestHeader,Cookies}`,
    { source: "any" },
  ],
  [
    `{${REQUEST},java.net.{Socket,URLConnection,HttpURLConnection}}.getInputStream`,
    { source: "any", returns: "java.io.InputStream" },
  ],
  [
    `${SPRING}.{bind.ServletRequestUtils.get{,Required}StringParameter{,s},util.WebUtils.getCookie} com.oreilly.servlet.MultipartRequest
     org.apache.commons.fileupload.servlet.ServletFileUpload.{parseRequest,getItemIterator}`,
    { source: "any" },
  ],
  ["javax.servlet.{ServletConfig,ServletContext}.getInitParameter{,Names}", { isLocal: true }],
  ["java.net.ServerSocket.accept", { model: "unrelated", returns: "java.net.Socket" }],
];

const RESPONSES: Row[] = [
  [
    `${RESPONSE}.{getWriter,getOutputStream} javax.servlet.jsp.{Page,Jsp}Context.getOut`,
    { model: "unrelated", returns: "Page" },
  ],
  [`${PAGE}.{print,println,append}`, sink("xss", "html", "0", { streams: true })],
  [`${PAGE}.write`, { ...sink("xss", "html", "result", { streams: true }), model: "characters-written" }],
  ["Page.{printf,format}", { ...sink("xss", "html", "result", { streams: true }), model: "percent-format" }],
  // Not every container escapes the message on its error page.
  [`${RESPONSE}.sendError`, sink("xss", "html", "1")],
  [
    `${ENTITY} ${ENTITY}.{ok,{ok,status,badRequest}{,.contentType,.header}.body} ${JAX_RS}.Response.{ok,{ok,status}.entity}`,
    sink("xss", "html", "0", { when: spelled("0", /<[a-z/!][^>]*>./i) }),
  ],
  [
    `${RESPONSE}.sendRedirect ${SPRING}.servlet.view.RedirectView{,.setUrl} org.springframework.http.HttpHeaders.setLocation
     ${JAX_RS}.Response.{seeOther,temporaryRedirect} ${ENTITY}.status.location`,
    sink("redirect", "redirect"),
  ],
  [
    `${RESPONSE}.{setHeader,addHeader} org.springframework.http.HttpHeaders.{add,set} ${ENTITY}.status.header`,
    sink("redirect", "redirect", "1", { when: spelled("0", /^location$|\.LOCATION>$/i) }),
  ],
  [`${SPRING}.servlet.ModelAndView{,.setViewName}`, sink("redirect", "redirect", "view", { when: spelled("0", TEXT) })],
  // Any file of the application can be named, those in WEB-INF too.
  ["*.getRequestDispatcher", sink("path", "file")],
  ...modelled({
    identity: `${RESPONSE}.encode{,Redirect}URL`,
    "sets-header": `${RESPONSE}.{setContentType,setHeader,addHeader}`,
    "wraps-page": "java.io.{PrintWriter,PrintStream,OutputStreamWriter,BufferedWriter}",
    unrelated: `${RESPONSE}.*`,
  }),
  ["javax.servlet.http.{Cookie,HttpServlet}", {}],
];

const MARKUP: Row[] = [
  [
    `${ENCODER}.encodeFor{HTML,HTMLAttribute,XML} org.owasp.encoder.Encode.for{Html,Xml}
     ${SPRING}.util.HtmlUtils.htmlEscape{,Decimal,Hex} com.google.common.html.HtmlEscapers.htmlEscaper.escape`,
    ESCAPES_HTML,
  ],
  [`${ESCAPE_UTILS}.escapeXml{,10,11}`, removing(["xss", "xpath"], "<>\"'")],
  [`${ESCAPE_UTILS}.escapeHtml{,3,4}`, ESCAPES_HTML_BUT_APOSTROPHES],
  ["org.owasp.encoder.Encode.for{Html,Xml}Content", ESCAPES_HTML_TEXT],
  ["org.owasp.encoder.Encode.for{Html,Xml}Attribute", removing(["xss"], "<\"'")],
  ["org.owasp.html.PolicyFactory.sanitize", CLEANS_MARKUP],
  // What it lets through depends on the list that it is given.
  ["org.jsoup.Jsoup.clean", { sanitizer: { weaknesses: ["xss"], marks: ["loose:xss"] } }],
];

export const WEB: Row[] = [...REQUESTS, ...RESPONSES, ...MARKUP];

export const FRAMEWORK: Framework = {
  routes: /^((Request|Get|Post|Put|Patch|Delete)Mapping|GET|POST|PUT|PATCH|DELETE)$/,
  bodies: /^(RestController|ResponseBody|Path)$/,
  notPages: /^(Produces\(|\w+Mapping\(.*\bproduces\s*=)(?!.*html)[^,]*(json|plain|csv|octet)/is,
  inputs:
    /^(Request(Param|Body|Header|Part)|PathVariable|CookieValue|MatrixVariable|ModelAttribute|(Query|Path|Form|Header|Cookie|Matrix|Bean)Param)$/,
  injections: /^(AuthenticationPrincipal|Value|Context|SessionAttribute|RequestAttribute|Suspended|Current\w+)$/,
  boundTypes:
    /^(?!.*(Servlet\w+|WebRequest|Session|Model|ModelMap|ModelAndView|Map|BindingResult|Errors|Principal|Authentication|Locale|Attributes|Status|Builder|Writer|OutputStream)$)/,
  registrations: {},
  conventions: [{ matches: /#do(Get|Post|Put|Delete)\((req(uest)?\)|.*Servlet)/, takes: [] }],
  parameterTypes: {},
  parameterNames: {},
};

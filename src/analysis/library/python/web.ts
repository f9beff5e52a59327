// Flask, Django, FastAPI and the smaller servers: requests, responses and templates.
import { CLEANS_MARKUP, ESCAPES_HTML_TEXT, removing, WRITES_JSON } from "../sanitizers.js";
import { type Framework, INERT_TYPE, modelled, type Row, sink, spelled } from "../table.js";

const FLASK = "{flask,quart}";
const STARLETTE = "{fastapi,starlette}.responses";
const DJANGO = "django.{http,http.response,shortcuts}";
const TORNADO = "tornado.web.RequestHandler";
const HANDLER = "http.server.{Base,Simple}HTTPRequestHandler";
const VIEW = "django.views.{,generic.}{,Template,List,Detail,Form,Redirect}View";

const REQUESTS: Row[] = [
  ["{flask,quart,bottle,flask.globals}.request *.request", { returns: "Request" }],
  [
    `Request.{args,form,forms,params,values,cookies,headers,GET,POST,COOKIES,META,query_params,path_params,query,match_info}
     Strings.{getlist,getall,get_all,keys,values,copy}`,
    { source: "any", returns: "Strings" },
  ],
  [
    "Request.{json,get_json,data,body,files,FILES,stream,view_args,environ,authorization,user_agent,post,text,read,arguments}",
    { source: "any" },
  ],
  [
    `Request.{url,uri,path,full_path,base_url,url_root,host_url,query_string,referrer,origin,host,path_info,content_type}
     Request.{get_data,get_full_path,get_host,build_absolute_uri}
     ${TORNADO}.{get_argument,get_query_argument,get_body_argument,get_cookie}`,
    { source: "string" },
  ],
  [`cgi.FieldStorage ${TORNADO}.get_arguments flask_restful.reqparse.RequestParser.parse_args`, { source: "any" }],
  ["wtforms{,.fields}.{String,TextArea,Password,Hidden,Email,URL,Search}Field.data", { source: "string" }],
  ["Strings.{get,getone}", { model: "lookup" }],
  [`${HANDLER}.path`, { source: "string" }],
  [`${HANDLER}.{headers,rfile} ${VIEW}.kwargs`, { source: "any" }],
];

const RESPONSES: Row[] = [
  [`${FLASK}.make_response`, { ...sink("xss", "body"), model: "response" }],
  [
    `${FLASK}.{Response,wrappers.Response} werkzeug{,.wrappers}.Response {fastapi,${STARLETTE}}.Response ${STARLETTE}.HTMLResponse
     ${DJANGO}.HttpResponse{,BadRequest,NotFound,Forbidden,ServerError}`,
    {
      ...sink("xss", "content", "0 content response", {
        unless: spelled("mimetype content_type media_type", INERT_TYPE),
        safeBecause: "The response has a media type that no browser runs.",
      }),
      model: "response",
    },
  ],
  ["aiohttp.web.Response", sink("xss", "html", "text body", { when: spelled("content_type", /html/) })],
  ["*.set_data", sink("xss", "html")],
  ["*.wfile", { returns: "Page" }],
  [`Page.write ${DJANGO}.HttpResponse.write ${TORNADO}.{write,finish}`, sink("xss", "body", "0", { streams: true })],
  [`${FLASK}.{jsonify,json.jsonify} ${DJANGO}.JsonResponse`, { ...WRITES_JSON, marks: ["not-html"] }],
  [
    `{${FLASK},werkzeug.utils,django.shortcuts,bottle,${TORNADO}}.redirect ${DJANGO}.HttpResponse{,Permanent}Redirect
     ${STARLETTE}.RedirectResponse aiohttp.web.HTTP{Found,SeeOther}`,
    { ...sink("redirect", "redirect", "0 location url to redirect_to"), marks: ["not-html"] },
  ],
  ["*.send_header", sink("redirect", "redirect", "1", { when: spelled("0", /^location$/i) })],
  [
    `${FLASK}.send_file ${STARLETTE}.FileResponse aiohttp.web.FileResponse`,
    { ...sink("path", "file", "0 path path_or_file"), marks: ["file-content"] },
  ],
  [`${FLASK}.send_from_directory`, { ...sink("path", "folder", "0 directory"), marks: ["file-content"] }],
];

const TEMPLATES: Row[] = [
  [
    `${FLASK}.render_template_string jinja2.{Template,Environment.from_string} *.from_string
     {mako.template,django.template,tornado.template}.Template`,
    sink("code", "template", "0 source text template_string"),
  ],
  [
    "{markupsafe,flask,jinja2}.Markup django.utils.{safestring,html}.{mark_safe,SafeString}",
    { ...sink("xss", "html"), model: "identity", returns: "Markup" },
  ],
  ["django.utils.html.format_html Markup.format", { ...sink("xss", "html", "result"), model: "escaping-format" }],
  [
    "html.escape django.utils.html.escape tornado.escape.xhtml_escape",
    removing(["xss"], "<>\"'", { options: { quote: [true] } }),
  ],
  ["xml.sax.saxutils.escape cgi.escape", ESCAPES_HTML_TEXT],
  ["{bleach,nh3}.clean", CLEANS_MARKUP],
  ...modelled({
    "escapes-markup": "{markupsafe,flask,jinja2}.escape django.utils.html.conditional_escape",
    "is-on-listed-host": "django.utils.http.url_has_allowed_host_and_scheme",
    "site-url": `${FLASK}.url_for django.{urls,shortcuts}.reverse django.urls.reverse_lazy`,
    exit: `${FLASK}.abort werkzeug.exceptions.abort`,
    unrelated: `${FLASK}.render_template django.shortcuts.render django.template.loader.render_to_string *.route`,
  }),
];

export const WEB: Row[] = [...REQUESTS, ...RESPONSES, ...TEMPLATES];

export const FRAMEWORK: Framework = {
  routes: /^(route|get|post|put|patch|delete|api_route|websocket)$/,
  guards: /^((login|permission|jwt|staff_member)_required|require_(GET|POST|safe|http_methods)|csrf_exempt|api_view)$/,
  inputs: /^(Query|Path|Form|File|Body|Header|Cookie)$/,
  injections: /^(Depends|Security)$/,
  boundTypes: /^(?!Response$|BackgroundTasks$|\w*Session$|\w+Dep$)/,
  registrations: { path: [], re_path: [], url: [], add_url_rule: [], add_api_route: [], add_route: [] },
  conventions: [
    { matches: /(^|\/)views(\/[^#]*)?\.py#[a-z]\w*\(request\)/, takes: [] },
    { matches: /#(get|post|put|patch|delete)\(.*\) .*\bMethodView\b/, takes: [], returns: "body" },
    { matches: /#(get|post|put|patch|delete)\((request\)|.*\) .*\b(Resource|RequestHandler)\b)/, takes: [] },
  ],
  parameterTypes: { Request: "Request", HttpRequest: "Request" },
  parameterNames: { request: "Request", req: "Request" },
};

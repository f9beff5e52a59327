import { describe } from "vitest";
import { casesOf } from "../cases.js";
import { casesIn } from "./files.js";

const UTILS = `import html, os, sqlite3
FILES = os.path.join(os.path.dirname(__file__), "files")
def escape_text(s):
    return html.escape(s)
def escape_each(s):
    out = ""
    for c in s:
        if c.isalnum() or c in " .,":
            out += c
        else:
            out += f"&#{ord(c)};"
    return out
def connect():
    return sqlite3.connect("shop.db")
class Form:
    def __init__(self, request):
        self.request = request
    def field(self, name):
        return self.request.form.get(name)
    def default(self, name):
        return "none"
`;

describe("Flask", () => {
  const { proves, finds, doubts, carries } = casesOf((body) => ({
    "shop/__init__.py": "",
    "shop/utils.py": UTILS,
    "pages/search.py": `import base64, configparser, io, urllib.parse
from flask import Response, jsonify, make_response, redirect, render_template, render_template_string, request
from flask import send_file, send_from_directory, url_for
from markupsafe import Markup, escape
from shop.utils import escape_each, escape_text
def init(app):
    @app.route("/search/<name>", methods=["GET"])
    def search_get(name):
        return search(name)
    @app.route("/search/<name>", methods=["POST"])
    def search(name):
        import shop.utils
        x = request.args.get("x", "")
        page = ""
        ${body.replaceAll("\n", "\n        ")}
        return page
`,
  }));
  const query = (value) => `\nshop.utils.connect().cursor().execute(f"SELECT 1 WHERE a = '{${value}}'")  # SINK`;

  finds("sql", {
    getlist: `values = request.form.getlist("a")\nv = values[0] if values else ""${query("v")}`,
    keys: `v = ""\nfor key in request.form.keys():\n    if "a" in request.form.getlist(key):\n        v = key\n        break${query("v")}`,
    items: `for key, v in request.values.items():\n    pass${query("v")}`,
    "names of headers": `v = next(k for k in request.headers.keys() if k.lower() != "host")${query("v")}`,
    cookies: `v = urllib.parse.unquote_plus(request.cookies.get("a", "none"))${query("v")}`,
    "the query string": `q = request.query_string.decode("utf-8")\nv = q[q.find("a=") + 2:]${query("v")}`,
    "the path": `v = request.path.split("/")[1]${query("v")}`,
    "a file's name": `v = request.files["f"].filename${query("v")}`,
    json: `v = request.get_json(force=True).get("a")${query("v")}`,
    "a view argument": query("name"),
    "a wrapper in another module": `v = shop.utils.Form(request).field("a")${query("v")}`,
  });

  carries(
    "sql",
    { harmless: '"a"', hostile: "x" },
    {
      base64: `v = base64.b64decode(base64.b64encode(VALUE.encode("utf-8"))).decode("utf-8")${query("v")}`,
      settings: `conf = configparser.ConfigParser()\nconf.add_section("s")\nconf.set("s", "keyA", VALUE)\nconf.set("s", "keyB", x)\nv = conf.get("s", "keya")${query("v")}`,
      "a buffer": `with io.StringIO() as out:\n    out.write(VALUE)\n    v = out.getvalue()${query("v")}`,
    },
  );
  proves("sql", "closed_set", { "a wrapper's literal": `v = shop.utils.Form(request).default("a")${query("v")}` });
  doubts("sql", {
    "a setting that refers to another": `conf = configparser.ConfigParser()\nconf.add_section("s")\nconf.set("s", "a", "%(b)s")\nconf.set("s", "b", x)\nv = conf.get("s", "a")${query("v")}`,
    "a setting that is changed as an item": `conf = configparser.ConfigParser()\nconf.add_section("s")\nconf.set("s", "a", "b")\nconf["s"]["a"] = x\nv = conf.get("s", "a")${query("v")}`,
    "a buffer that is printed to": `out = io.StringIO()\nprint(x, file=out)${query("out.getvalue()")}`,
  });

  finds("xss", {
    "a page that is built up": 'page += f"<p>{x}</p>"  # SINK',
    make_response: 'return make_response((f"<p>{x}</p>", {"X-A": "b"}))  # SINK',
    "a response that is returned later":
      'reply = make_response(f"<p>{x}</p>") if name else "none"\nreturn reply  # SINK',
    "a body that is replaced": 'reply = make_response("a")\nreply.set_data(x)\nreturn reply  # SINK',
    "markup that is not escaped again": "marked = Markup(x)\nreturn escape(marked)  # SINK",
    "a link in a format": "return Markup('<a href=\"{}\">a</a>').format(x)  # SINK",
    "a media type that may be HTML": 'return Response(x, mimetype="text/plain" if name else "text/html")  # SINK',
  });
  doubts("xss", {
    "a template that turns escaping off": 'return "<p>" + render_template_string("{{ x|safe }}", x=x)  # SINK',
    "a template in a file": 'return render_template("a.html", x=x) if x else "none"  # SINK',
    "a file": 'return send_file("upload.html") if x else "none"  # SINK',
  });
  proves("xss", "sanitizer", {
    "a project's escaper": 'page += f"<p>{escape_text(x)}</p>"\nreturn page  # SINK',
    "an escaper that goes character by character": 'page += f"<p>{escape_each(x)}</p>"\nreturn page  # SINK',
    markupsafe: 'return f"<p>{escape(x)}</p>"  # SINK',
    "a format of markup": 'return Markup("<b>{}</b>").format(x)  # SINK',
    "a response that is returned later":
      'reply = make_response(f"<p>{escape(x)}</p>")\nreply.headers["X-A"] = x\nreturn reply  # SINK',
    jsonify: "return jsonify(name=x)  # SINK",
    "plain text": 'return Response(x, mimetype="text/plain")  # SINK',
  });
  proves("xss", "closed_set", { "a header": 'return make_response(("<p>a</p>", {"X-A": x}))  # SINK' });

  finds("path", {
    send_file: 'return send_file(f"{shop.utils.FILES}/{x}")  # SINK',
    "an upload": 'upload = request.files["f"]\nupload.save(f"uploads/{upload.filename}")  # SINK',
  });
  proves("path", "closed_set", { send_from_directory: 'return send_from_directory("files", path=x)  # SINK' });
  finds("redirect", { redirect: "return redirect(x)  # SINK" });
  proves("redirect", "sanitizer", { url_for: 'return redirect(url_for("search", name=x))  # SINK' });
  proves("redirect", "envelope", {
    "a listed host":
      'url = urllib.parse.urlparse(x)\nif url.netloc not in ["a.example"] or url.scheme != "https":\n    return "no"\nreturn redirect(x)  # SINK',
  });
  finds("code", { "a template's source": 'return render_template_string(f"<p>{x}</p>")  # SINK' });
});

const bare = (value) => `db.execute(f"SELECT 1 WHERE a = {${value}}")  # SINK`;

describe("Flask's other routes", () => {
  const { proves, finds, doubts } = casesIn(
    "app.py",
    "from flask.views import MethodView\nfrom shop import app, db, login_required, swap",
  );
  finds("xss", {
    add_url_rule: 'def hello(name):\n    return "<p>" + name  # SINK\napp.add_url_rule("/<name>", view_func=hello)',
    "a class": 'class Hello(MethodView):\n    def get(self, name):\n        return "<p>" + name  # SINK',
  });
  proves("sql", "envelope", {
    "a converter behind a login": `@app.route("/<int:n>")\n@login_required\ndef item(n):\n    ${bare("n")}`,
    "a converter in a factory": `def init(app):\n    @app.get("/<int:n>")\n    def item(n):\n        ${bare("n")}`,
  });
  doubts("sql", {
    "an unknown decorator": `@app.route("/<int:n>")\n@swap\ndef item(n):\n    ${bare("n")}`,
    "a second route": `@app.route("/<int:n>")\ndef item(n):\n    ${bare("n")}\napp.add_url_rule("/a/<n>", view_func=item)`,
    "a use from another file": [
      `@app.route("/<int:n>")\ndef item(n):\n    ${bare("n")}`,
      { "b.py": "from app import item as run\nrun(input())" },
    ],
  });
});

describe("Django", () => {
  const { proves, finds, doubts } = casesIn(
    "shop/views.py",
    `from django.db import connection as db
from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe
from django.views import View
from .models import Item`,
  );
  const view = (line) => `def item(request, n):\n    ${line}`;
  const urls = (...paths) => ({
    "shop/__init__.py": "",
    "shop/urls.py": `from django.urls import path\nfrom . import views\nurlpatterns = [${paths.map((path) => `path("${path}", views.item)`)}]`,
  });
  finds("sql", {
    raw: view('Item.objects.raw("SELECT %s" % request.GET["a"])  # SINK'),
    "extra's select": view('Item.objects.extra(select={"a": request.POST.get("a"), "b": "1"})  # SINK'),
    "extra by position": view('Item.objects.extra({"a": n}, where=["a = 1"])  # SINK'),
    "a class view": `class Items(View):\n    def get(self, request, n):\n        ${bare("n")}`,
    "a view's kwargs": `class Items(View):\n    def load(self):\n        ${bare("self.kwargs['n']")}`,
    "one path without a converter": [view(bare("n")), urls("<int:n>", "a/<n>")],
  });
  proves("sql", "envelope", { "a converter in urls.py": [view(bare("n")), urls("<int:n>")] });
  proves("sql", "closed_set", { params: view('Item.objects.extra(where=["a = %s"], params=[n])  # SINK') });
  finds("xss", {
    HttpResponse: view('return HttpResponse("<p>%s</p>" % request.META["HTTP_REFERER"])  # SINK'),
    mark_safe: view("return mark_safe(n)  # SINK"),
    write: view("reply = HttpResponse()\n    reply.write(n)  # SINK"),
  });
  doubts("xss", { "a tag's name in format_html": view('return format_html("<{}>", n)  # SINK') });
  proves("xss", "sanitizer", {
    format_html: view('return HttpResponse(format_html("<p>{}</p>", n))  # SINK'),
    escape: view('return mark_safe(f"<b>{escape(n)}</b>")  # SINK'),
    JsonResponse: view('return JsonResponse({"n": n})  # SINK'),
  });
  finds("redirect", { next: view('return HttpResponseRedirect(request.GET.get("next", "/"))  # SINK') });
});

describe("FastAPI", () => {
  const { proves, finds } = casesIn(
    "api.py",
    `from typing import Annotated, Optional
from fastapi import APIRouter, Body, Depends, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel
from shop import db, users
router = APIRouter()
class Search(BaseModel):
    term: str = "a"
    query: dict`,
  );
  const route = (parameters, line, options = "") =>
    `@router.post("/a"${options})\nasync def find(${parameters}):\n    ${line}`;
  finds("sql", {
    "a query parameter": route("q: Optional[str] = None", bare("q")),
    "a union with text": route("n: int | str", bare("n")),
    "a model": route("body: Search", bare("body.term")),
    "a model named request": route("request: Search", bare("request.term")),
    "the request": route("r: Request", bare("(await r.json())['a']")),
    "a dependency's parameter": `def paging(sort: Annotated[str, Query()]):\n    ${bare("sort")}`,
  });
  proves("sql", "envelope", { "a hint": route("n: int | None = None, s=Depends(db)", bare("n")) });
  finds("nosql", {
    "a model's dictionary": route("request: Search", 'users.find_one({"a": request.query["a"], "b": "c"})  # SINK'),
    "a body without a hint": route("a=Body()", 'users.find_one({"a": a, "b": "c"})  # SINK'),
  });
  finds("xss", { response_class: route("q: str", 'return f"<p>{q}</p>"  # SINK', ", response_class=HTMLResponse") });
});

describe("other servers", () => {
  const { finds } = casesIn("server.py", "import http.server, tornado.web");
  finds("xss", {
    "http.server":
      'class Page(http.server.BaseHTTPRequestHandler):\n    def do_GET(self):\n        self.wfile.write(f"<p>{self.path}".encode())  # SINK',
    Tornado:
      'class Page(tornado.web.RequestHandler):\n    def get(self):\n        self.write("<p>" + self.get_argument("a"))  # SINK',
  });
});

// How a snippet becomes a tree. What stands before a line of dashes is top-level code; the rest is the body of a route.
import { casesOf } from "./cases.js";

export const javascript = casesOf((snippet) => {
  const [body, top = ""] = snippet.split("\n---").reverse();
  return {
    "app.js": `const express = require("express"), mysql = require("mysql"), cp = require("node:child_process");
const fs = require("fs"), path = require("path"), escapeHtml = require("escape-html");
const app = express(), db = mysql.createPool({});
${top}
app.get("/a/:p", async (req, res) => {
  let x = req.params.p;
  ${body}
});`,
  };
});

export const python = casesOf((snippet) => {
  const [body, top = ""] = snippet.split("\n---").reverse();
  return {
    "app.py": `import html, os, pickle, re, shlex, sqlite3, subprocess, requests, yaml
from pathlib import Path
from urllib.parse import urlparse
from flask import Flask, abort, redirect, request
app = Flask(__name__)
db = sqlite3.connect("a.db")
${top}
@app.route("/a")
def view():
    x = request.args.get("x", "")
    ${body.replaceAll("\n", "\n    ")}
`,
  };
});

export const java = casesOf((snippet) => {
  const [body, members = ""] = snippet.split("\n---").reverse();
  return {
    "shop/Shop.java": `package shop;
import java.io.*; import java.nio.file.*; import java.sql.*; import java.util.*; import java.util.regex.Pattern;
import jakarta.servlet.http.*; import org.owasp.encoder.Encode;
public class Shop extends HttpServlet {
  private Statement db;
  ${members}
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws Exception {
    String x = request.getParameter("x");
    PrintWriter out = response.getWriter();
    ${body}
  }
}`,
  };
});

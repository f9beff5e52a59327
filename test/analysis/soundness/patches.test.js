// When an assignment somewhere in the tree may replace the function of a library that a proof rests on.
import { javascript, python } from "../languages.js";

const BASENAME = 'fs.readFileSync("/srv/" + path.basename(x)); // SINK';
const namesake = "module.exports = (files) => { files.basename = (name) => name; };";
const patched = (code) => [BASENAME, { "files.js": namesake, "setup.js": code }];

javascript.proves("path", "sanitizer", { "a function whose name the tree gives to one of its own": patched("") });
javascript.doubts("path", {
  "a library that is handed to what assigns that name": patched('require("./files")(require("path"));'),
  "the same through an alias": patched('const p = require("node:path"), q = p; require("./files")(q);'),
  "the same through its default": patched('import p from "path"; require("./files")(p);'),
  "the same through a variable that changes": patched('let p = {}; p = require("path"); require("./files")(p);'),
  "the same through an export": patched('module.exports = require("path");'),
  "the same through a list": patched('[require("path")].forEach(require("./files"));'),
  "a library that is patched directly": patched('const p = require("path"); p.basename = (name) => name;'),
});

const PY_BASENAME = 'open("/srv/" + os.path.basename(x)) # SINK';
const withNamesake = (code) => [
  PY_BASENAME,
  { "files.py": `import os\ndef fit(files): files.basename = str\n${code}` },
];

python.proves("path", "sanitizer", { "a function whose name the tree gives to one of its own": withNamesake("") });
python.doubts("path", {
  "a library that is handed to what assigns that name": withNamesake("fit(os.path)"),
  "the same through the package above it": withNamesake("def unpack(system): fit(system.path)\nunpack(os)"),
  "the same through another file's import": withNamesake("import app\nfit(app.os.path)"),
  "a library that is looked up and patched": withNamesake('import sys\nsys.modules["os"].path.basename = str'),
});

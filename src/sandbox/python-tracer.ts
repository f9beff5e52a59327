/** The `sitecustomize` module of every Python process in a run. It appends the events that trace.ts describes. */
export const PYTHON_TRACER = String.raw`
import atexit, dis, hashlib, json, os, sys, threading, types

with open(os.path.join(os.path.dirname(__file__), "trace.json"), encoding="utf-8") as file:
    request = json.load(file)
log = os.open(request["log"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
target = request.get("target")
script = request.get("script")
roots = tuple(request["roots"])
real_paths = {}
loaded = set()
source_lines = []
is_being_ended = False
first_pid = os.getpid()
# The script may replace these with mocks.
write, dumps, read_file, realpath, exit_now = os.write, json.dumps, open, os.path.realpath, os._exit


def record(*event):
    write(log, dumps(event).encode() + b"\n")


def file_of(code):
    if code.co_filename not in real_paths:
        real_paths[code.co_filename] = realpath(code.co_filename)
    return real_paths[code.co_filename]


def on_audit(event, arguments):
    if event == "exec" and isinstance(arguments[0], types.CodeType):
        path = file_of(arguments[0])
        if path.startswith(roots) and path not in loaded and os.path.isfile(path):
            loaded.add(path)
            with read_file(path, "rb") as file:
                record("loaded", path, hashlib.sha256(file.read()).hexdigest())


def code_within(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from code_within(constant)


def is_target_line(line):
    return line is not None and target["start_line"] <= line <= target["end_line"]


def is_function(code):
    return bool(code.co_flags & 1)  # CO_OPTIMIZED


def opening_of(code):
    """The lines from a function's first decorator to its "def". They run when it is entered."""
    if not is_function(code):
        return []
    last = code.co_firstlineno
    if source_lines[last - 1].lstrip().startswith(b"@"):
        while last < len(source_lines) and not source_lines[last - 1].lstrip().startswith((b"def ", b"async ")):
            last += 1
    return list(range(code.co_firstlineno, last + 1))


def lines_of(code):
    return opening_of(code) + [line for _, line in dis.findlinestarts(code)]


def code_to_watch():
    """Compiled here from the pinned file, because any code can be compiled under the target's name."""
    try:
        with read_file(target["file"], "rb") as file:
            source = file.read()
        module = compile(source, target["file"], "exec", dont_inherit=True)
    except (OSError, SyntaxError, ValueError):
        return []
    source_lines.extend(source.splitlines())
    on_lines = [code for code in code_within(module) if any(map(is_target_line, lines_of(code)))]
    if not on_lines:
        record("no-code")
    # Importing "def run(text): return eval(text)" passes the line without running what matters in it.
    return list(filter(is_function, on_lines)) or on_lines


def raised_in(traceback):
    while traceback and traceback.tb_next:
        traceback = traceback.tb_next
    return file_of(traceback.tb_frame.f_code) if traceback else ""


def is_audited(path):
    return path.startswith(roots) and os.path.isfile(path) and path != script and "/site-packages/" not in path


def kind_of(error, traceback):
    if isinstance(error, (ImportError, SyntaxError)):
        return "import"
    # pytest.raises and pytest.fail raise Failed.
    if not isinstance(error, AssertionError) and type(error).__name__ != "Failed":
        return "error"
    # An assertion inside the audited file is that file crashing, not the test's judgement.
    return "error" if target and raised_in(traceback) == target["file"] else "assertion"


def on_call(frame, event, argument):
    path = file_of(frame.f_code)
    if watched and path == target["file"] and frame.f_code in watched:
        reach(*opening_of(frame.f_code))
        return on_target_line
    return on_script_line if path == script else None


def reach(*lines):
    for line in lines:
        if watched and is_target_line(line):
            record("line", line)
            watched.clear()


def on_target_line(frame, event, argument):
    if event == "line":
        reach(frame.f_lineno)
    return on_target_line


def on_script_line(frame, event, argument):
    global is_being_ended
    if event == "line":
        is_being_ended = False
    elif event == "exception":
        _, error, traceback = argument
        is_being_ended = isinstance(error, SystemExit) and is_audited(raised_in(traceback))
        # Test runners catch their assertions, so those are seen as they pass through the test.
        kind = kind_of(error, traceback)
        if request["is_test"] and kind != "error":
            record("raised", kind)
    return on_script_line


def on_exit():
    """Audited code that exits with 0 would make any test pass."""
    if is_being_ended:
        record("uncaught", "exit")


def on_exit_now(status):
    if sys.argv[0] == script and os.getpid() == first_pid and is_audited(file_of(sys._getframe(1).f_code)):
        record("uncaught", "exit")
    exit_now(status)


def on_uncaught(error_type, error, traceback):
    if script in (None, sys.argv[0]):
        record("uncaught", kind_of(error, traceback))
    sys.__excepthook__(error_type, error, traceback)


watched = code_to_watch() if target else []
# Added only now, so that nothing in the tree can stand in for the modules above.
sys.path[0:0] = request["python_path"]
sys.addaudithook(on_audit)
sys.excepthook = on_uncaught
if target:
    atexit.register(on_exit)
    os._exit = on_exit_now
    threading.settrace(on_call)
    sys.settrace(on_call)
`;

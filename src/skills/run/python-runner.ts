/**
 * Reads one call from stdin, and answers on descriptor 4. Importing `json` or `site` takes as long as starting Python,
 * so it uses the C half of the first, and runs the second only when an import is not otherwise found.
 */
export const PYTHON_RUNNER = `
import sys, builtins, _json
system = __import__("nt" if sys.platform == "win32" else "posix")
system.set_inheritable(4, False)
builtins.exit = builtins.quit = sys.exit

class Packages:
    def find_spec(name, path=None, target=None):
        sys.meta_path = [finder for finder in sys.meta_path if finder is not Packages]
        import site, importlib.util
        site.main()
        return importlib.util.find_spec(name)
sys.meta_path.append(Packages)

class Plain:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float

def refuse(value):
    raise TypeError("A value of type %s is not JSON" % type(value).__name__)

def encode(value):
    return "".join(_json.make_encoder({}, refuse, _json.encode_basestring_ascii, None, ":", ",", False, False, False)(value, 0))

def answer(file, folders, name, inputs, numbers):
    sys.path[:0] = folders
    script = sys.modules["skill"] = type(sys)("skill")
    script.__file__ = sys.argv[0] = file
    with open(file, "rb") as source:
        exec(compile(source.read(), file, "exec"), vars(script))
    if not callable(getattr(script, name, None)):
        return {"error": 'The script has no function "%s"' % name}
    output = getattr(script, name)(inputs)
    if hasattr(output, "__await__"):
        import asyncio
        output = asyncio.run(output)
    return {"output": output}

call = _json.make_scanner(Plain)(sys.stdin.buffer.read().decode(), 0)[0]
try:
    text = encode(answer(**call))
except BaseException as cause:
    del sys.path[:len(call["folders"])]
    import traceback
    frames = cause.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    trace = "".join(traceback.format_exception(type(cause), cause, frames))
    text = encode({"error": "%s: %s" % (type(cause).__name__, cause), "trace": trace})
with open(4, "w") as result:
    result.write(text + "\\n")
system._exit(0)
`;

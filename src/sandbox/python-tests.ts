const DEFINES_TESTS = /^(?:(?:async )?def test|class Test|class \w+\(.*TestCase\))/m;
const STARTS_TESTS = /__main__|\.main\(|^test\w*\(/m;

/** Whether a Python file only defines its tests, and leaves it to pytest or unittest to find them. */
export function needsTestRunner(text: string): boolean {
  return DEFINES_TESTS.test(text) && !STARTS_TESTS.test(text);
}

/** Runs the tests of the file that it is given: by pytest if that is installed, else by unittest. */
export const PYTHON_TEST_RUNNER = `
import importlib.util, inspect, os, sys, unittest

del sys.argv[0]
path = sys.argv[0]
sys.path.append(os.path.dirname(path))

if importlib.util.find_spec("pytest"):
    import pytest

    # The project's own options could keep the tests from running at all.
    sys.exit(pytest.main(["--quiet", "-p", "no:cacheprovider", "--override-ini", "addopts=", path]))


def as_case(function):
    if inspect.iscoroutinefunction(function):
        import asyncio

        return unittest.FunctionTestCase(lambda: asyncio.run(function()), description=function.__name__)
    return unittest.FunctionTestCase(function)


spec = importlib.util.spec_from_file_location("regression_test", path)
module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
suite = unittest.defaultTestLoader.loadTestsFromModule(module)
for name, value in vars(module).items():
    if name.startswith("test") and inspect.isfunction(value) and value.__module__ == spec.name:
        suite.addTest(as_case(value))
if suite.countTestCases() == 0:
    sys.exit("It holds no test that unittest can run. Install pytest, or start the tests from the file.")
sys.exit(not unittest.TextTestRunner().run(suite).wasSuccessful())
`;

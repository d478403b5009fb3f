"""Plugins that go wrong, each a really installed package, all in one environment."""

import json

import pytest
from tests.environments import Environment, write_package

TWIN = '''
import avp

class Twin(avp.Predictor):
    """One of two."""
    name = "twin"

def echo():
    """Say hello."""

@avp.hookimpl
def avp_predictors():
    return [Twin]

@avp.hookimpl
def avp_commands():
    return [echo]
'''
RUDE = """
import avp, scipy

print("Welcome!")

def compare():
    '''Take the name of a built-in command.'''

def mute():
    pass

@avp.hookimpl
def avp_commands():
    return [compare, mute]
"""
SOURCES = {
    "raises": "raise RuntimeError('no licence server')",
    "lacks": "import absent_dependency",
    "misspelt": "import avp\n@avp.hookimpl\ndef avp_extractor():\n    return []",
    "wrong-kind": "import avp\n@avp.hookimpl\ndef avp_fusions():\n    return [int]",
    "twin-a": TWIN,
    "twin-b": TWIN,
}
OFFENDERS = {
    "rude": RUDE,
    "heavy": TWIN.replace("import avp", "import avp, scipy"),
    "empty": "",
    "vague": "import avp, pathlib\n@avp.hookimpl\ndef avp_recipes():\n"
    "    return [pathlib.Path('vague.toml')]",
}


def installed(folder, sources):
    environment = Environment(folder / "venv")
    environment.pip("install", *(write_package(folder, *item) for item in sources.items()))
    return environment


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    return installed(tmp_path_factory.mktemp("troubled"), SOURCES)


def test_broken_plugins_are_reported_and_the_rest_are_listed(troubled):
    called = troubled.avp("plugins", "--format", "json")
    assert {"prediction", "mfcc", "twin"} <= {item["name"] for item in called.json}
    assert "raises (raises) could not be loaded: RuntimeError: no licence server" in called.err
    assert "lacks (lacks) could not be loaded: it needs the module 'absent_dep" in called.err
    assert "unknown hook 'avp_extractor'" in called.err
    assert "<class 'int'> is not a subclass of avp.Fusion" in called.err
    assert "The predictor 'twin' is provided by both twin-" in called.err
    assert "Traceback" not in called.err


def test_other_commands_still_work(troubled):
    [run] = troubled.avp("run", "--predictor", "ridge", "--format", "json").json
    assert run["status"] == "finished"
    assert [row["id"] for row in troubled.avp("compare", "--format", "json").json] == [run["id"]]
    assert "plugins" in troubled.avp("--help").out


def test_asking_for_a_missing_component_names_what_to_install(troubled):
    called = troubled.avp("run", "--views", "mfcc,lacks")
    assert called.code == 2
    assert "it needs the module 'absent_dependency'; install" in called.err


@pytest.mark.parametrize("command", [("run", "--predictor", "twin"), ("echo",)])
def test_a_name_with_two_providers_is_an_error_that_names_both(troubled, command):
    called = troubled.avp(*command)
    assert called.code == 2
    assert "twin-a 2.5" in called.err
    assert "twin-b 2.5" in called.err


def test_each_check_of_a_package_can_fail(tmp_path):
    environment = installed(tmp_path, OFFENDERS | {"raises": SOURCES["raises"], "twin": TWIN})
    (tmp_path / "vague.toml").write_text('description = "A typo"\nfusion = "predicton"')
    script = f"""
import avp, json
failures = []
for package in {[*OFFENDERS, "raises"]}:
    for check in avp.testing.plugin_checks(package):
        try:
            if check.name in ("discovery", "unique_name", "plan", "help"):
                check()
        except avp.testing.ConformanceError as error:
            failures.append(str(error))
print(json.dumps(failures))
"""
    failures = "\n".join(json.loads(environment.python("-c", script).out.splitlines()[-1]))
    for expected in (
        "rude:discovery: it prints while loading",
        "heavy:discovery: every command would import scipy",
        "empty:discovery: it provides nothing",
        "RuntimeError: no licence server",
        "predictor:twin:unique_name: it raised InputError",
        "command:compare:help: avp has its own command",
        "command:mute:help: it needs a docstring",
        "recipe:vague:plan: it raised InputError: Unknown fusion 'predicton'",
    ):
        assert expected in failures

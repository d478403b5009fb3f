"""Throwaway virtual environments, into which tests really install plugins."""

import os
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

from tests.conftest import Called

ROOT = Path(__file__).parents[1]
# pip reads the last of these as its option `build_isolation`, so 0 turns isolation off.
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_NO_BUILD_ISOLATION": "0"}


class Environment:
    """It sees every package of the tests' own environment, and installs only into itself."""

    def __init__(self, folder):
        venv.create(folder, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
        self.scripts = Path(paths["scripts"])
        lines = [f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages()]
        Path(paths["purelib"], "outer.pth").write_text("".join(lines), encoding="utf-8")

    def call(self, *command, cwd=None):
        path = os.pathsep.join([str(self.scripts), os.environ["PATH"]])
        variables = os.environ | OFFLINE | {"PATH": path, "PYTHONUTF8": "1", "PYTHONSAFEPATH": "1"}
        done = subprocess.run(
            list(map(str, command)),
            cwd=cwd,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        return Called(done.returncode, done.stdout, done.stderr)

    def python(self, *arguments):
        return self.call(self.scripts / "python", *arguments)

    def avp(self, *arguments):
        return self.python("-m", "avp", *arguments)

    def pytest(self, *folders):
        return self.python("-m", "pytest", "-q", "-pno:cacheprovider", "--basetemp=temp", *folders)

    def pip(self, *arguments):
        done = self.python("-m", "pip", *arguments)
        assert done.code == 0, done.err


def write_package(folder, name, source):
    """A plugin package whose one module holds ``source``."""
    module, root = name.replace("-", "_"), folder / name
    root.mkdir()
    (root / f"{module}.py").write_text(source, encoding="utf-8")
    (root / "pyproject.toml").write_text(
        '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
        f'[project]\nname = "{name}"\nversion = "2.5"\n'
        # Every package gives its entry point the same name, which pluggy's loader would drop.
        f'[project.entry-points.avp]\nplugin = "{module}"\n'
        f'[tool.hatch.build.targets.wheel]\ninclude = ["{module}.py"]\n',
        encoding="utf-8",
    )
    return root

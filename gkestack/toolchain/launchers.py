"""The small scripts in .venv/bin that start each tool, whether or not .venv/bin is on PATH."""

import shlex
import sysconfig
from pathlib import Path

from gkestack.toolchain.layout import BIN, CONDA, NPM, REGISTRIES


def _quote(path: Path) -> str:
    return shlex.quote(str(path))


def _node_script(script: Path, *settings: str) -> str:
    exports = " ".join([f'PATH={_quote(BIN)}:"$PATH"', *settings])
    return f'#!/bin/sh\nexport {exports}\nexec {_quote(BIN / "node")} {_quote(script)} "$@"\n'


def _terraform_script(program: str) -> str:
    # Only the commands that fetch providers pay for starting Python.
    return f"""#!/bin/sh
export CHECKPOINT_DISABLE=1
case " $* " in
*" init "* | *" lock "*) exec {_quote(BIN / "python")} -P -m gkestack.toolchain.terraform {program} "$@" ;;
esac
exec {_quote(CONDA / "bin" / program)} "$@"
"""


def scripts() -> dict[Path, str]:
    """Each generated file with its text."""
    cdktf = NPM / "node_modules" / "cdktf-cli" / "bundle" / "bin" / "cdktf"
    # Python runs a .pth line at start-up. This one gives jsii our Node when .venv/bin/python is called by path.
    jsii_node = f"import os; os.environ.setdefault('JSII_NODE', {str(BIN / 'node')!a})\n"
    return {
        BIN / "npm": _node_script(CONDA / "bin" / "npm"),
        BIN / "cdktf": _node_script(cdktf, "CHECKPOINT_DISABLE=1", "DISABLE_VERSION_CHECK=true"),
        **{BIN / program: _terraform_script(program) for program in REGISTRIES},
        Path(sysconfig.get_path("purelib")) / "gkestack_node.pth": jsii_node,
    }


def links() -> dict[Path, Path]:
    """The programs that need no script, with their targets."""
    return {BIN / program: CONDA / "bin" / program for program in ("node", "actionlint")}


def write_launchers() -> None:
    """Writes whichever of them is missing or out of date."""
    for path, target in links().items():
        if path.resolve() != target.resolve():
            path.unlink(missing_ok=True)
            path.symlink_to(target)
    for path, text in scripts().items():
        if not path.exists() or path.read_bytes() != text.encode():
            draft = path.with_name(f".{path.name}.tmp")
            draft.write_bytes(text.encode())
            draft.chmod(0o755)
            draft.replace(path)

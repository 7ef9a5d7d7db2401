import ast
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src/wuglab"


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("wuglab."):
            yield node.module.split(".")[1]


def test_imports_follow_the_documented_order():
    order = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text("utf-8"), re.MULTILINE)
    rank = {package: place for place, package in enumerate(order)}
    assert {folder.parent.name for folder in SOURCE.glob("*/__init__.py")} <= rank.keys()
    wrong = [
        f"{file.relative_to(SOURCE)} imports {package}"
        for file in SOURCE.rglob("*.py")
        if file.parent != SOURCE or not file.name.startswith("__")
        for package in imported_packages(file)
        if rank.get(package, -1) > rank.get(file.relative_to(SOURCE).with_suffix("").parts[0], -1)
    ]
    assert not wrong


def test_help_loads_no_numerical_library():
    program = "import sys; from wuglab.cli import main; main(['--help']); assert 'numpy' not in sys.modules"
    assert (
        "analyze"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    )

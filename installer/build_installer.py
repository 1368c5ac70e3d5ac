"""Build the self-contained installer for this operating system. Needs micromamba and a network.

python installer/build_installer.py OUT [--models FOLDER] [--version VERSION]
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Build the installer for this operating system.")
    parser.add_argument("out", type=Path, help="gets the installer, and a cache in work/")
    parser.add_argument("--models", type=Path, help="a folder of shared models, to be bundled")
    parser.add_argument("--version", help="instead of the one in pyproject.toml")
    options = parser.parse_args(arguments)
    if options.models and not any(options.models.glob("*/*")):
        parser.error(f"{options.models} holds no models. Fill it with `syntrace fetch-models`.")
    return options


def main(arguments: list[str]) -> int:
    tools = parse(arguments).out.resolve() / "work" / "tools"
    if not (micromamba := shutil.which("micromamba")):
        sys.exit("The build needs micromamba. Install it, put it on the PATH and try again.")
    recipe, receipt = HERE / "bundle" / "tools.yml", tools / "tools.yml"
    if not (receipt.exists() and receipt.read_bytes() == recipe.read_bytes()):
        shutil.rmtree(tools, ignore_errors=True)
        if status := subprocess.call([micromamba, "create", "-qy", "-p", tools, "-f", recipe]):
            return status
        shutil.copy(recipe, receipt)
    assemble = ["python", "-Es", str(HERE / "assemble.py"), *arguments]
    return subprocess.call([micromamba, "run", "-p", str(tools), *assemble])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Makes a folder ready for `wrangler deploy`: `python -m pressline_cli.bundle [FOLDER]`.

All that the Worker needs is copied from this installation, so it runs the same code as the command that deployed
it, and nothing is downloaded.
"""

import argparse
import shutil
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata, util
from pathlib import Path, PurePath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

TEMPLATES = Path(__file__).parent / "templates"

_PACKAGES = ("pressline", "pressline_worker")
_PROJECT_FILES = {"wrangler.toml": "wrangler.toml", "worker/entry.py": "entry.py"}
_WORKER_PLATFORM = {
    "implementation_name": "cpython",
    "os_name": "posix",
    "platform_machine": "wasm32",
    "platform_python_implementation": "CPython",
    "platform_system": "Emscripten",
    "python_full_version": "3.14.0",
    "python_version": "3.14",
    "sys_platform": "emscripten",
}
_UNWANTED_FOLDERS = {"..", "__pycache__", "test", "tests"}
_UNWANTED_SUFFIXES = {".so", ".pyd", ".dylib", ".dll", ".c", ".h", ".pyx", ".pxd", ".pyc", ".pyi"}
_LICENCE_PREFIXES = ("licen", "copying", "notice", "authors")
# pywrangler fills python_modules/ just before wrangler calls this bundler, and leaves these to note that it has.
# Without them it would download everything again at each command.
_PYWRANGLER_MARKS = {".synced", "pyvenv.cfg"}


class BundleError(Exception):
    """The bundle cannot be made from this installation."""


def bundle(folder: Path) -> None:
    """Replace the folder's `python_modules/`, and add `wrangler.toml` and `worker/entry.py` where they are missing."""
    files = dict(own_files(_PACKAGES))
    for distribution in dependencies():
        files.update(_installed_files(distribution))

    modules = folder / "python_modules"
    _empty(modules)
    for path, source in files.items():
        _copy(source, modules / path)
    for name, template in _PROJECT_FILES.items():
        if not (folder / name).exists():
            _copy(TEMPLATES / template, folder / name)


def dependencies(platform: Mapping[str, str] = _WORKER_PLATFORM) -> list[metadata.Distribution]:
    """The installed distributions that Pressline needs, directly or through another. `{}` is this platform."""
    found: dict[str, metadata.Distribution] = {}
    seen: set[tuple[str, str]] = set()
    wanted = [("pressline", "")]
    while wanted:
        name, extra = item = wanted.pop()
        if item in seen:
            continue
        seen.add(item)
        try:
            found[name] = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            raise BundleError(f"Pressline needs {name}, which is not installed. Install Pressline again.") from None
        for requirement in map(Requirement, found[name].requires or ()):
            if not requirement.marker or requirement.marker.evaluate({**platform, "extra": extra}):
                wanted += [(canonicalize_name(requirement.name), each) for each in ("", *requirement.extras)]
    return [found[name] for name in sorted(found) if name != "pressline"]


def own_files(packages: Iterable[str]) -> Iterator[tuple[PurePath, Path]]:
    # An editable install lists none of its files in its metadata.
    for package in packages:
        spec = util.find_spec(package)
        if spec is None or spec.origin is None:
            raise BundleError(f"The package {package} is missing. Install Pressline again.")
        root = Path(spec.origin).parent
        for source in root.rglob("*"):
            path = source.relative_to(root.parent)
            if source.is_file() and _is_wanted(path):
                yield path, source


def _installed_files(distribution: metadata.Distribution) -> Iterator[tuple[PurePath, Path]]:
    if not distribution.files:
        raise BundleError(f"{distribution.name} has no list of its files. Install Pressline in a virtual environment.")
    for path in distribution.files:
        if _is_wanted(path):
            yield path, Path(path.locate())


def _is_wanted(path: PurePath) -> bool:
    if path.parts[0].endswith(".dist-info"):
        # Some packages read their own version from METADATA.
        return path.name == "METADATA" or path.parts[1].lower().startswith(_LICENCE_PREFIXES)
    return _UNWANTED_FOLDERS.isdisjoint(path.parts) and _UNWANTED_SUFFIXES.isdisjoint(path.suffixes)


def _empty(modules: Path) -> None:
    for old in list(modules.glob("*")):
        if old.is_dir() and not old.is_symlink():
            shutil.rmtree(old)
        elif old.name not in _PYWRANGLER_MARKS:
            old.unlink()


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m pressline_cli.bundle", description=bundle.__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path())
    try:
        bundle(parser.parse_args().folder)
    except (BundleError, OSError) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()

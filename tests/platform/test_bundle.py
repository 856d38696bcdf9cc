"""What wrangler would upload."""

import gzip
import tomllib

import pytest

from pressline_cli.bundle import bundle, dependencies
from tests.rig.node import ROOT
from tests.rig.worker.build import checkout_bundle


def files_in(folder):
    found = (file for file in folder.rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in found}


@pytest.fixture(scope="module")
def uploaded():
    return files_in(checkout_bundle())


def test_the_bundle_is_under_3_mb_gzipped(uploaded):
    assert len(gzip.compress(b"".join(uploaded.values()), 6)) < 3_000_000


def test_the_bundle_holds_every_file_of_the_core(uploaded):
    core = {f"python_modules/{path}" for path in files_in(ROOT / "shared")}
    assert any(path.endswith(".sql") for path in core)
    assert (core | {"entry.py"}) - uploaded.keys() == set()


def test_the_bundle_holds_no_tests_commands_or_native_code(uploaded):
    unwanted = {"tests", "pressline_cli", "pressline_actions", "click", "rich", "nacl", "uvicorn", "bin"}
    assert [path for path in uploaded if unwanted & set(path.split("/"))] == []
    assert [path for path, data in uploaded.items() if data.startswith(b"\x7fELF") or path.endswith(".pyc")] == []


def test_each_dependency_keeps_its_licence(uploaded):
    licences = {str(path) for each in dependencies() for path in each.files if "LICENSE" in path.name}
    assert licences
    assert {f"python_modules/{path}" for path in licences} - uploaded.keys() == set()


def test_every_module_of_ours_can_be_imported_in_the_worker(worker, uploaded):
    ours = [path.removeprefix("python_modules/") for path in uploaded if path.startswith("python_modules/pressline")]
    modules = [path[:-3].replace("/", ".").removesuffix(".__init__") for path in ours if path.endswith(".py")]
    code = "import importlib; [importlib.import_module(name).__name__ for name in modules]"
    assert worker.run_python(code, modules=modules) == modules


def test_bundling_after_pywrangler_replaces_its_packages_and_keeps_its_marks(tmp_path):
    synced = {".synced": "1.17.9", "pyvenv.cfg": "", "yaml/_yaml.cpython-314-wasm32-emscripten.so": "", "old.py": ""}
    for path, text in synced.items():
        (file := tmp_path / "python_modules" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    (tmp_path / "wrangler.toml").write_text("mine")
    bundle(tmp_path)
    assert synced.keys() & files_in(tmp_path / "python_modules").keys() == {".synced", "pyvenv.cfg"}
    assert (tmp_path / "wrangler.toml").read_text() == "mine"
    assert (tmp_path / "worker/entry.py").read_text() == (ROOT / "worker/entry.py").read_text()


def test_a_first_deploy_creates_each_queue_and_leaves_no_setting_to_a_default():
    queues = tomllib.loads((ROOT / "wrangler.toml").read_text())["queues"]
    assert [each["queue"] for each in queues["consumers"]] == [each["queue"] for each in queues["producers"]]
    for consumer in queues["consumers"]:
        assert consumer.keys() >= {"max_batch_size", "max_concurrency", "max_retries", "retry_delay"}
        assert consumer["max_batch_timeout"] == 0

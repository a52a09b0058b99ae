"""Compiled kernels survive faults, and their cache disturbs no other code."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import analytics
from analytics import version
from analytics.kernel_cache import KernelCache
from analytics.kernels import jit
from analytics.storage.cache import FitCache
from tests.jobs.test_faults import delete, no_space, overwrite

CALLER = """
from analytics.callee import step
from analytics.kernels import jit

@jit
def advance(number):
    return number + step()
"""
CALLEE = "from analytics.kernels import jit_inner\n\n@jit_inner\ndef step():\n    return {}\n"
BYSTANDER = """
import os, pathlib
before = dict(os.environ)
import analytics.caller, numba
assert analytics.caller.advance(1) == 2
assert (dict(os.environ), numba.config.CACHE_DIR) == (before, "")

@numba.njit(cache=True)
def own():
    return 1

assert own.stats.cache_path == str(pathlib.Path("__pycache__").resolve())
"""
FIT = """
import os
before = dict(os.environ)
import analytics, numba
from analytics.compose.example import example_frame
analytics.fit("cart", example_frame(), "left").describe()
assert dict(os.environ) == before
assert numba.config.CACHE_DIR == before.get("NUMBA_CACHE_DIR", "")
"""


def double(number):
    return 2 * number


def is_loaded(number=21):
    """Whether a new process would find `double` compiled. Either way, its answer must be right."""
    compiled = jit(double)
    assert compiled(number) == 2 * number
    return bool(compiled.decorated.stats.cache_hits)


def flip_a_bit(folder):
    [path] = folder.rglob("*.nbc")
    content = bytearray(path.read_bytes())
    content[len(content) // 4] ^= 1
    path.write_bytes(content)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.fixture
def run_in_a_small_install(tmp_path):
    """Runs a script beside a copy of the cache's modules, in which one kernel calls another file."""
    (package := tmp_path / "analytics").mkdir()
    for name in ("kernels.py", "kernel_cache.py", "version.py", "checksum.py"):
        shutil.copy(Path(analytics.__file__).with_name(name), package)
    (package / "caller.py").write_text(CALLER)
    (package / "__init__.py").write_text(
        "import platformdirs\nplatformdirs.user_cache_path = lambda *_, **__: 'cache'\n"
    )
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}

    def run(script, step=1):
        (package / "callee.py").write_text(CALLEE.format(step))
        (tmp_path / "script.py").write_text(script)
        command = [sys.executable, "-B", "script.py"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    return run


def test_a_kernel_is_compiled_again_if_its_cache_is_damaged_or_full(folder, monkeypatch):
    assert [is_loaded(), is_loaded()] == [False, True]
    for damage in (delete, overwrite, flip_a_bit):
        damage(folder)
        assert [is_loaded(), is_loaded()] == [False, True]
    delete(folder)
    monkeypatch.setattr(Path, "replace", no_space)
    assert not is_loaded()
    assert not [path for path in folder.rglob("*") if path.is_file()]


def test_two_signatures_saved_at_once_keep_their_own_code(folder, monkeypatch):
    replace = Path.replace

    def let_the_other_save_first(draft, path):
        monkeypatch.setattr(Path, "replace", replace)
        assert not is_loaded(1.25)
        replace(draft, path)

    monkeypatch.setattr(Path, "replace", let_the_other_save_first)
    assert not is_loaded(21)
    assert [is_loaded(21), is_loaded(1.25)] == [True, True]


def test_a_kernel_runs_where_no_folder_can_be_written_to(folder, monkeypatch):
    assert Path(KernelCache(double).cache_path).parent.parent == folder
    monkeypatch.setattr(os, "makedirs", lambda *_, **__: no_space())
    assert [is_loaded(), is_loaded()] == [False, False]


def test_an_edit_to_a_callee_in_another_file_is_noticed(run_in_a_small_install):
    script = (
        "from analytics.caller import advance as f\nprint(f(1), len(f.decorated.stats.cache_hits))"
    )
    assert [run_in_a_small_install(script, step) for step in (1, 1, 5)] == ["2 0", "2 1", "6 0"]


@pytest.mark.parametrize(
    ("edited", "is_stale"),
    [("callee", True), ("constants", True), ("plain", False), ("unrelated", False)],
)
def test_an_edit_makes_stale_only_the_kernels_that_it_can_change(
    edited, is_stale, tmp_path, monkeypatch
):
    files = {
        "caller": CALLER + "from analytics.plain import Table, describe",
        "callee": "from analytics.constants import (\n    STEP,\n)\n" + CALLEE.format("STEP"),
        "constants": "STEP = 1",
        "plain": "",
        "unrelated": CALLEE.format(7),
    }
    monkeypatch.setattr(version, "ROOT", tmp_path)
    monkeypatch.setattr(version, "kernel_hash", version.kernel_hash.__wrapped__)
    (package := tmp_path / "analytics").mkdir()
    for name, source in files.items():
        (package / f"{name}.py").write_text(source)
    before = version.kernel_hash(str(package / "caller.py"))
    (package / f"{edited}.py").write_text(files[edited] + "\n# edited")
    assert (version.kernel_hash(str(package / "caller.py")) != before) == is_stale


def test_a_kernel_takes_names_only_from_files_whose_edits_are_noticed():
    """Its constants and callees are built into its machine code, so `kernel_hash` must cover them."""
    kernels, unnoticed = 0, []
    for path in (version.ROOT / "analytics").rglob("*.py"):
        if not version.has_kernels(source := path.read_bytes()):
            continue
        body = ast.parse(source).body
        origins = {
            name.asname or name.name: version.ROOT / f"{line.module.replace('.', '/')}.py"
            for line in body
            if isinstance(line, ast.ImportFrom) and line.module.startswith("analytics")
            for name in line.names
        }
        for function in body:
            if "jit" in "".join(map(ast.unparse, getattr(function, "decorator_list", ()))):
                kernels += 1
                nodes = (node for line in function.body for node in ast.walk(line))
                used = {node.id for node in nodes if isinstance(node, ast.Name)} & origins.keys()
                unnoticed += [
                    (function.name, name)
                    for name in used
                    if not (name.isupper() or version.has_kernels(origins[name].read_bytes()))
                ]
    assert kernels > 100
    assert unnoticed == []


def test_other_code_keeps_its_numba_cache(run_in_a_small_install):
    run_in_a_small_install(BYSTANDER)


def test_a_fit_leaves_the_environment_and_numba_settings_alone():
    # scikit-learn sets these two when it is imported, unless they are set already.
    environment = os.environ | {"KMP_DUPLICATE_LIB_OK": "True", "KMP_INIT_AT_FORK": "FALSE"}
    subprocess.run([sys.executable, "-c", FIT], check=True, env=environment)


@pytest.mark.parametrize("library", ["scipy", "lifelines", "scikit-learn", "statsmodels"])
def test_an_upgraded_library_makes_cached_fits_stale(library, tmp_path, monkeypatch):
    monkeypatch.setattr("analytics.storage.cache.source_hash", version.source_hash.__wrapped__)
    monkeypatch.setattr(version, "version", lambda _: "1.0")
    cache = FitCache(tmp_path / "cache")
    cache.set("fit", 7, "table")
    assert cache.get("fit") == 7
    monkeypatch.setattr(version, "version", lambda name: "2.0" if name == library else "1.0")
    assert cache.get("fit") is None
    cache.close()

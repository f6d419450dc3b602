"""Each command loads only the libraries that it needs, which keeps its startup time low."""

import subprocess
import sys


def get_loaded_modules(code):
    """Run code in a new interpreter, and return the names of the modules that it imported."""
    script = f"{code}\nimport sys\nprint('\\n', *sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    return set(output.splitlines()[-1].split())


def get_modules_loaded_by_command(*arguments):
    return get_loaded_modules(f"from microclust.cli import main; main({arguments!r}, standalone_mode=False)")


def test_help_does_not_load_numpy():
    modules = get_modules_loaded_by_command("--help")
    assert "click" in modules
    assert "numpy" not in modules


def test_rename_loads_neither_scikit_learn_nor_nltk(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects[:30])
    modules = get_modules_loaded_by_command("rename", "out", "0", "Renamed")
    assert "Renamed" in set(cli_runner.read_units()["cluster_name"])
    assert modules & {"sklearn", "nltk"} == set()


def test_direct_run_does_not_load_prefect(cli_runner):
    cli_runner.three_subjects[:30].to_csv("catalog.csv", index=False)
    modules = get_modules_loaded_by_command("run", "catalog.csv", "--out", "out", "--direct")
    assert len(cli_runner.read_units()) == 30
    assert "prefect" not in modules


def test_importing_run_flow_does_not_load_pandas(tmp_path, monkeypatch):
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path))
    modules = get_loaded_modules("from microclust.flows import run_flow")
    assert "prefect" in modules
    assert "pandas" not in modules

import errno
import os
from pathlib import Path

import pytest

from microclust.common import InputError
from microclust.corpora import compute_fingerprint, read_catalog


def test_fingerprint_with_taxonomy_matches_released_version(cli_runner):
    """Result directories store fingerprints, so another value would make an unchanged input look changed."""
    Path("catalog.csv").write_bytes(
        b"id,title\n1,Baking sourdough bread\n2,Roasting onions in butter\n"
        b"3,Planets through a telescope\n4,Stars and galaxies\n"
    )
    Path("taxonomy.csv").write_bytes(
        "name,code,description\nCooking,C1,The chef's crème\nCooking > Baking,C2,\nAstronomy,,Stars\n".encode()
    )
    cli_runner.invoke("run", "catalog.csv", "--taxonomy", "taxonomy.csv", "--out", "out")
    assert cli_runner.read_summary()["fingerprint"] == (  # computed by commit 1c14354
        "12bfe41e80e5cdce6889aa177c6f9f39d21363ea3de11c1ed47fdbda1d957bbf"
        "bbc37098ee2e4d0a5cfe5f538c3ba400c62f2026bd52784717407359b195fcee"
    )


@pytest.mark.parametrize("read_input", [read_catalog, compute_fingerprint])
@pytest.mark.parametrize(("code", "error"), [(errno.EIO, OSError), (errno.ESTALE, OSError), (errno.EACCES, InputError)])
def test_only_transient_read_errors_stay_retryable(cli_runner, monkeypatch, read_input, code, error):
    def raise_error(*_):
        raise OSError(code, os.strerror(code))

    cli_runner.three_subjects.to_csv("catalog.csv", index=False)
    monkeypatch.setattr(Path, "open", raise_error)
    with pytest.raises(error):
        read_input("catalog.csv")

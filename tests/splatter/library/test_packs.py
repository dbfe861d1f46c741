import csv

import pytest

from mind2matter.errors import InputError, UnavailableError
from mind2matter.settings import Settings
from mind2matter_splatter.library import Library
from mind2matter_splatter.library.packs import PACKS, install_pack, installed_packs


@pytest.fixture(scope="module")
def with_packs(tmp_path_factory, fetch_pack):
    folder = tmp_path_factory.mktemp("packs")
    library = Library(Settings(library_dir=folder))  # as a worker that is already running
    for name in PACKS:
        fetch_pack(folder, name)
    return library


def test_a_failed_download_leaves_nothing_and_gives_the_managers_words(tmp_path, monkeypatch):
    npm = tmp_path / "npm"
    npm.write_text("#!/bin/sh\necho no network >&2\nexit 1\n")
    npm.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UnavailableError, match="no network"):
        install_pack(tmp_path, "fluent-emoji")
    assert installed_packs(tmp_path) == list((tmp_path / "packs").iterdir()) == []


@pytest.mark.slow
def test_furniture_comes_before_emoji_with_its_size_and_credit(with_packs):
    chair = with_packs.find("chair")[0]
    assert (chair.source.pack, chair.source.licence) == ("furniture", "CC0")
    assert chair.source.author and 0.7 < chair.size[1] < 1.3
    assert chair.load().extent * max(chair.size) == pytest.approx(chair.size, rel=1e-3)
    assert with_packs.find("butterfly")[0].source.pack == "fluent-emoji"


@pytest.mark.slow
def test_at_least_38_of_the_40_eeg_imagenet_classes_load(with_packs, real_data):
    missing = []
    with (real_data / "eeg-imagenet-classes.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            try:
                assert with_packs.find(row["names"])[0].load().extent.max() == pytest.approx(1)
            except InputError:
                missing.append(row["names"])
    assert len(missing) <= 2, missing

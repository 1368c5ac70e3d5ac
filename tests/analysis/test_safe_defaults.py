"""Defaults that would otherwise leak data, lose a study or read the wrong file."""

import os
import sys

import pytest
from making import small_study

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.preferences import Preferences, write_preferences
from syntrace.analysis.machine.scheduler_address import checked_address
from syntrace.analysis.remote.worker_checks import check_files, file_facts
from syntrace.analysis.study.moved_files import find_moved


def test_an_address_with_no_scheme_is_encrypted_where_there_is_a_certificate(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_PREFERENCES", str(tmp_path / "preferences.json"))
    assert checked_address("head:8786") == "tcp://head:8786"
    write_preferences(Preferences(tls_certificate="lab.pem"))
    assert checked_address("head:8786") == "tls://head:8786"
    assert checked_address("tcp://head:8786") == "tcp://head:8786"


def test_a_worker_refuses_another_file_of_the_same_size_and_time(tmp_path):
    [recording] = small_study(tmp_path, 1).recordings
    check_files("The worker", recording, expected := file_facts(recording))
    one, other, *_ = sorted(recording.path.glob("*-lh.stc"))
    facts = one.stat()
    one.write_bytes(other.read_bytes())
    os.utime(one, ns=(facts.st_atime_ns, facts.st_mtime_ns))
    assert one.stat().st_size == facts.st_size
    with pytest.raises(InputError, match=f"do not see the same .*{one.name}"):
        check_files("The worker", recording, expected)


def test_two_missing_files_are_not_relinked_to_one(tmp_path):
    (tmp_path / "trees.conllu").touch()
    paths = {f"{use}_treebank": tmp_path / use / "trees.conllu" for use in ("training", "scoring")}
    assert not find_moved(Study(bert=paths), tmp_path, Progress()).files


def test_no_study_is_made_where_uninstalling_would_delete_it(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    api.Study(tmp_path / "in a plain environment", create=True)
    (tmp_path / "Uninstall-Syntrace.exe").touch()
    with pytest.raises(InputError, match="uninstalling deletes"):
        api.Study(tmp_path / "study", create=True)

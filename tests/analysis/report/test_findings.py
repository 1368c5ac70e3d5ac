"""The report opens with what was found, has the chosen sections, and tells only of what was run."""

import re
import shutil
from dataclasses import replace

import mne
import numpy as np
import pandas as pd
import pytest
from brain_making import sensor_study
from making import IDS, command, refusal
from report_making import MEASURE, Page, stored, table

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import p_text
from syntrace.analysis.effects.state import Reporting
from syntrace.analysis.report import page
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status


def brain_findings(folder, study):
    study = study.edited(agreement=AgreementSet(), wanted=[])
    sections = page.gather(folder.results, study_status(folder, study, Progress()), Progress())
    return next(section.findings for section in sections if section.name == "Brain")


def test_it_opens_with_findings_that_claim_no_more_than_the_correction_allows(out):
    html, text = (out / "report.html").read_text("utf-8"), Page(out).text
    assert re.findall('<h2 id="(.*?)"', html)[:2] == ["findings", "stimuli"]
    p, corrected = table(out, "all-group-tests-tests").loc[0, ["p", "corrected_p"]]
    assert p < 0.05 <= corrected
    assert (
        f"Simulated data {MEASURE} is significant on its own (p = {p_text(p)}), but does not pass "
        f"the correction for the study's 2 tests (Holm, p = {p_text(corrected)})"
    ) in text
    assert "fits the recordings" not in text
    assert "They rest on an effect that does not pass the correction" in text
    assert (out / "figures" / "01-all-group-tests.png").exists()
    anchors = {address[1:] for address in Page(out).addresses if address.startswith("#")}
    assert anchors <= set(re.findall(' id="(.*?)"', html))


def test_an_effect_that_holds_is_stated_with_its_correction_or_the_lack_of_one(folder):
    study, p = folder.load(), p_text(stored(folder, "group", MEASURE).test_p)
    for correction, wording in (
        ("false discovery rate", "after correction (false discovery rate) for the study's 2 tests"),
        ("none", f"(p = {p}, not corrected for the study's 2 tests)"),
    ):
        edited = study.edited(reporting=Reporting(correction=correction))
        overview, *effects = brain_findings(folder, edited)
        assert not overview.main
        [own] = (each for each in effects if each.text.startswith(f'"{MEASURE}" fits the rec'))
        assert own.main and wording in own.text


@pytest.mark.parametrize("sections", ["LSTM", "findings, planning,methods"])
def test_a_section_that_is_left_out_still_counts(folder, out, tmp_path, undrawn, sections):
    def counts(place):
        html = (place / "report.html").read_text("utf-8")
        return re.search('id="tests">.*?<ul>(.*?)</ul>', html, re.DOTALL)[1]

    assert command("report", folder.path, "--out", tmp_path, "--sections", sections) == 0
    assert counts(tmp_path) == counts(out)
    assert "Brain: 2 tests" in counts(out)
    assert re.search("not chosen for this report: Stimuli, .*BERT, Brain", Page(tmp_path).text)
    assert "significant on its own" not in Page(tmp_path).text
    assert not list(tmp_path.glob("*/*-all-group-tests*"))
    assert bool(list(tmp_path.glob("figures/*agreement*"))) == (sections == "LSTM")


def test_an_unknown_section_is_refused(folder, tmp_path, capsys):
    message = refusal(capsys, "report", folder.path, "--out", tmp_path, "--sections", "brian")
    assert 'no section "brian". Choose from findings, stimuli' in message


def test_models_that_never_ran_are_not_described(folder, tmp_path, undrawn):
    copy = StudyFolder(shutil.copytree(folder.path, tmp_path / "copy"))
    for path in copy.results.cache.glob("depths-*"):
        path.unlink()
    never_run = DepthMeasure(kind="word", word="SN", layer=5)
    study = copy.load().edited(
        depth_measures=[never_run], word_measures=[], agreement=AgreementSet(), wanted=[]
    )
    page.write_report(copy, study, tmp_path, Progress())
    told, _, left_out = Page(tmp_path).text.rpartition("These results are not current")
    assert not re.search("BERT|bert-|[Pp]robe|Hewitt|LSTM|Lakretz|Gulordava", told)
    assert never_run.name in left_out


def test_each_participants_items_and_trials_are_those_that_were_fitted(tmp_path, undrawn):
    folder, study = StudyFolder(tmp_path), sensor_study(tmp_path)
    # p0 heard eight items twice each, and one of those trials is blank.
    path = study.recordings[0].path
    info = mne.io.read_info(path, verbose="error")
    data = 1e-6 * np.random.default_rng(0).standard_normal((16, 32, 14))
    data[3] = np.nan
    trials = pd.DataFrame({"id": [*IDS[:8], *IDS[:8]]})
    mne.EpochsArray(data, info, metadata=trials, verbose="error").save(
        path, overwrite=True, verbose="error"
    )
    items = [
        replace(item, values=("",)) if item.id == IDS[-1] else item for item in study.items.items
    ]
    study = study.edited(
        items=ItemTable(tuple(items), ("size",)),
        recordings=study.recordings[:2],
        included_anyway=["p0"],
        searchlight=SearchlightSettings(radius_mm=50, radius_ms=10, noise="none"),
    )
    run_study(folder, study, 1, Progress(), RunLog())
    page.write_report(folder, study, tmp_path / "out", Progress())
    counts = table(tmp_path / "out", "items-and-trials-analysed")
    assert counts[["items", "trials"]].to_numpy().tolist() == [[8, 15], [11, 11]]
    text = Page(tmp_path / "out").text
    assert "Each participant's fits used 8 to 11 items, from 11 to 15 trials." in text
    assert "Each participant had 8 to 11 of the 11 items." in text
    assert "No cluster is significant in 1 test: size." in text

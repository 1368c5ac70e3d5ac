import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Windows share the focus and the clipboard, so one process runs all their tests."""
    for item in items:
        group = "screen" if item.nodeid.startswith("tests/gui/") else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def shared_data():
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("SYNTRACE_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("the public test data is absent; name its folder in SYNTRACE_TEST_DATA")
    return folder


@pytest.fixture(scope="session", autouse=True)
def no_personal_preferences(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SYNTRACE_PREFERENCES", str(tmp_path_factory.mktemp("user") / "none.json"))
        yield

"""Text that could pass for code, and ways to read a report."""

from html.parser import HTMLParser
from xml.etree import ElementTree

import pandas as pd

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.status import study_status

MEASURE = r"=1+$\bad{$ <b>/../x"
CONDITIONS = (r"_<i>$\oops$", "=A1")
SENTENCE = "=SUM(A1) <script>alert(1)</script> found in the park was $5 or $6."


class Page(HTMLParser):
    def __init__(self, out):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed((out / "report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def table(out, pattern):
    [path] = (out / "tables").glob(f"*{pattern}.tsv")
    return pd.read_csv(path, sep="\t")


def texts(out, pattern):
    [path] = (out / "figures").glob(f"*{pattern}.svg")
    return [node.text for node in ElementTree.parse(path).findall(".//{*}text")]


def stored(folder, step, measure=""):
    [task] = study_status(folder, folder.load(), Progress()).tasks(step, measure)
    return folder.results.read(task.key, task.step.result)

"""Each item's constraints with the counts behind them, and where those counts come from."""

import math
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QTabWidget

from syntrace.analysis.analyses.bert.constraints import ItemConstraints, item_constraints
from syntrace.analysis.core.wording import listed, short
from syntrace.analysis.io.conllu_files import FILES
from syntrace.analysis.io.files import unused
from syntrace.analysis.stimuli.constraints.corpus import count_corpus
from syntrace.analysis.stimuli.constraints.counts import Counts, counts_from_table, write_counts
from syntrace.analysis.stimuli.constraints.indices import Ratio
from syntrace.analysis.study.address import Address
from syntrace.gui import dialogs
from syntrace.gui.columns_dialog import Field, import_columns
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.bert.continuations import ContinuationsPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, column, combo, fill, label, named, row

_COLUMNS = (
    *("Item", "Noun", "Agent : patient", "Agenthood", "Verb", "Object : other", "Transitivity"),
    *("Passive", "Active", "Non-directional"),
)
_PARTS = ("noun", "verb")
_INDICES = ("Passive index", "Active index", "Non-directional index")
_BUNDLED = "English Wikipedia, 10 million words, model-labelled by spaCy"
_FIELDS = (
    Field("word", "Word or lemma", ("lemma", "noun", "verb"), instead=()),
    Field("agent", "Noun: times agent", ("agents", "subject")),
    Field("patient", "Noun: times patient", ("patients",)),
    Field("agenthood", "Noun: or a norm, agent / patient"),
    Field("object", "Verb: times with a direct object", ("direct object", "transitive")),
    Field("other", "Verb: times in another frame", ("intransitive",)),
    Field("passive", "Verb: times passive, if counted apart"),
    Field("transitivity", "Verb: or a norm, object / other"),
)


class ConstraintsPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.origin, self.summary = label(wrap=True), label(wrap=True)
        self.corpus = button("Count a corpus…", self._count, "Any CoNLL-U files")
        self.own = button("Own table…", self._import, "Counts or norms, one word a row")
        self.bundled = button(
            "Bundled",
            lambda: self.edit("Use bundled counts", counts=None, counts_origin=""),
            f"Back to the counts from {_BUNDLED}",
        )
        self.noun, self.verb = combo(4), combo(4)
        self.form = self.settings_form("constraints")
        self.table = RowTable(_COLUMNS)
        self.table.chosen.connect(lambda at: self.select_item(self._rows[at].id))
        self.lemmas = {part: named(QLineEdit(), f"Lemma of the {part}") for part in _PARTS}
        self._words = {part: label() for part in _PARTS}
        for part, box in zip(_PARTS, (self.noun, self.verb), strict=True):
            box.textActivated.connect(partial(self._choose_role, part))
            editor = self.lemmas[part]
            editor.setToolTip("Type the right lemma. It applies to every item with this word.")
            editor.editingFinished.connect(partial(self._correct, part))
        lemmas = [widget for part in _PARTS for widget in (self._words[part], self.lemmas[part])]
        self.export = button("Export…", self._export)
        self.script = self.script_button(lambda: Address("constraints"))
        self.continuations, self.tabs = ContinuationsPanel(session), QTabWidget()
        counted = column(
            row(self.origin, self.corpus, self.own, self.bundled),
            row("Noun", self.noun, "Verb", self.verb, self.form, None),
            self.table,
            row(*lemmas, self.script, self.export),
            self.summary,
        )
        self.tabs.addTab(counted, "From counts")
        self.tabs.addTab(self.continuations, "From continuations")
        self.body.addWidget(self.tabs)
        self._request = Request[list[ItemConstraints]](self, "Looking up the words")
        self._rows: list[ItemConstraints] = []

    def draw(self) -> None:
        if self.lacks_roles():
            return
        study, settings = self.session.study, self.bert.constraints
        self.origin.setText(f"Counts: {self.bert.counts_origin or _BUNDLED}.")
        self.bundled.setEnabled(self.bert.counts is not None)
        for box, role in ((self.noun, settings.noun), (self.verb, settings.verb)):
            fill(box, list(dict.fromkeys([*self.roles, role])), role)
        rows = self._request.get((study.items, study.bert), lambda _: item_constraints(study))
        for widget in (self.table, self.script, self.export, *self.lemmas.values()):
            widget.setEnabled(bool(rows))
        if not rows:
            return
        self._rows, rare = rows, settings.rare
        self.table.show_rows(
            len(rows), lambda at: _cells(rows[at], rare), lambda at: _doubts(rows[at], rare)
        )
        self.table.follow_row(rows.index(self._selected))
        for part, editor in self.lemmas.items():
            ratio: Ratio = getattr(self._selected, part)
            self._words[part].setText(f"Lemma of “{ratio.word}”")
            editor.setEnabled(bool(ratio.word))
            if not editor.isModified():
                editor.setText(ratio.lemma)
        ratios = {r.lemma: r for each in rows for r in (each.noun, each.verb) if r.word}
        unseen = [lemma for lemma, ratio in ratios.items() if math.isnan(ratio.value)]
        few = [lemma for lemma, ratio in ratios.items() if ratio.is_rare(rare)]
        self.summary.setText(
            f"Each count gains 0.5. Never seen, so blank: {listed(unseen) or 'none'}. "
            f"Rare, so unreliable: {listed(few) or 'none'}. "
            "Each ratio and index can be tested in the Brain workspace."
        )

    @property
    def _selected(self) -> ItemConstraints:
        chosen = self.session.selection.item.value
        return next((each for each in self._rows if each.id == chosen), self._rows[0])

    def _choose_role(self, part: str, role: str) -> None:
        self.edit("Choose role", constraints=self.bert.constraints.model_copy(update={part: role}))

    def _correct(self, part: str) -> None:
        editor, field = self.lemmas[part], f"{part}_lemmas"
        if editor.isModified():
            editor.setModified(False)
            word, lemma = getattr(self._selected, part).word, editor.text().strip().casefold()
            lemmas = getattr(self.bert, field) | {word: lemma}
            self.edit("Correct lemma", **{field: {w: own for w, own in lemmas.items() if own}})
            self.outdate()

    def _count(self) -> None:
        if paths := dialogs.open_files(self, "A parsed corpus", FILES):
            origin = listed((path.name for path in paths), 3)
            self.session.jobs.start(
                "Counting the corpus",
                lambda progress: count_corpus(paths, progress),
                lambda counts: self._keep(counts, origin),
                self.notice.fail,
            )

    def _import(self) -> None:
        about = "Give a pair of counts or a norm for nouns, for verbs, or for both."
        import_columns(
            self.session.jobs,
            self.notice,
            about,
            _FIELDS,
            counts_from_table,
            lambda counts, path: self._keep(counts, path.name),
        )

    def _keep(self, counts: Counts, origin: str) -> None:
        """In the study's folder, so that the study stays whole when it moves."""
        assert self.session.folder
        target: Path = unused(self.session.folder.path / "counts" / "counts.tsv")
        self.notice.say("")
        self.session.jobs.start(
            "Saving the counts",
            lambda _: write_counts(target, counts),
            lambda _: self.edit("Change counts", counts=target, counts_origin=origin),
            self.notice.fail,
        )

    def _export(self) -> None:
        names, rare = self.session.study.constraint_names, self.bert.constraints.rare

        def behind(ratio: Ratio) -> list[str | float]:
            mark = "yes" if ratio.is_rare(rare) else ""
            return [ratio.word, ratio.lemma, *(ratio.counts or ("", "")), mark]

        columns = ["id", "noun", "noun_lemma", "agent", "patient", "noun_is_rare"]
        columns += ["verb", "verb_lemma", "object", "other", "verb_is_rare", *names, "counts_from"]
        origin = self.bert.counts_origin or _BUNDLED
        rows = [
            [r.id, *behind(r.noun), *behind(r.verb), *(r.values[n] for n in names), origin]
            for r in self._rows
        ]
        export_table(self.session.jobs, self.notice, "constraints", columns, rows)


def _cells(item: ItemConstraints, rare: int) -> list[str]:
    cells = [item.id]
    for ratio in (item.noun, item.verb):
        counts = "{:,.10g} : {:,.10g}".format(*ratio.counts) if ratio.counts else ""
        rarity = " rare" if ratio.is_rare(rare) else ""
        cells += [ratio.lemma, counts + rarity, short(ratio.value)]
    return cells + [short(item.values[f"{name} (counts)"]) for name in _INDICES]


def _doubts(item: ItemConstraints, rare: int) -> str:
    ratios = [ratio for ratio in (item.noun, item.verb) if ratio.word]
    unseen = [f"“{r.lemma}” was never seen." for r in ratios if math.isnan(r.value)]
    return " ".join(unseen + [f"“{r.lemma}” is rare." for r in ratios if r.is_rare(rare)])

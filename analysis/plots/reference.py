"""Which plot is meant, in plain values that a study can save. It holds none of its numbers."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, FiniteFloat, JsonValue

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.plots.cortex.layout import EVERY_VIEW, Camera

_Share = Annotated[float, Field(ge=-100, le=100)]
_Row = tuple[_Share, _Share, _Share]


class SavedCamera(Settings, frozen=True):
    view: str
    surface: str
    turn: tuple[_Row, _Row, _Row]
    zoom: FiniteFloat = Field(ge=1, le=100)
    shift: tuple[_Share, _Share]
    cut: tuple[FiniteFloat, FiniteFloat, FiniteFloat] | None = Field(
        None, exclude_if=lambda cut: cut is None
    )

    @classmethod
    def of(cls, camera: Camera) -> Self:
        turn = camera.turn.tolist()
        return cls(
            view=camera.view,
            surface=camera.surface,
            turn=turn,
            zoom=camera.zoom,
            shift=camera.shift,
            cut=camera.cut,
        )

    def restored(self) -> Camera:
        if self.view not in EVERY_VIEW:
            raise InputError(f'There is no view "{self.view}". Remove the panel and add it again.')
        return Camera(self.view, self.surface, np.array(self.turn), self.zoom, self.shift, self.cut)


class Reference(Settings, frozen=True):
    kind: str  # a key of some `Analysis.figures`
    options: dict[str, JsonValue] = Field(default_factory=dict)
    camera: SavedCamera | None = None

    def renamed(self, old: str, new: str) -> Self:
        """After a measure has been given a new name."""

        def followed(options: dict[str, JsonValue], *keys: str) -> dict[str, JsonValue]:
            return options | {key: new for key in keys if options.get(key) == old}

        options = followed(self.options, "measure", "other")
        if isinstance(choices := options.get("choices"), dict):  # of a view of the ERPs
            options["choices"] = followed(choices, "by", "sort_by")
        return self.model_copy(update={"options": options})

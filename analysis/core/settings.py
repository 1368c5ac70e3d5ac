"""Settings are declared once. Their form, their flags and their part of a result's key follow."""

from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model


class Settings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    def warnings(self) -> list[str]:
        """What is allowed but probably not meant."""
        return []


def setting(
    default: Any,
    title: str,
    help: str,
    *,
    unit: str = "",
    rare: bool = False,
    blank: str = "any",
    published: object = None,
    **bounds: Any,
) -> Any:
    """A field of a Settings class. Rare ones are folded away in the window.

    `blank` says what None stands for. `published` is the papers' value, if not the default.
    """
    extra: dict[str, Any] = {"unit": unit, "rare": rare, "blank": blank, "published": published}
    return Field(default, title=title, description=help, json_schema_extra=extra, **bounds)


def seed_setting(fixes: str, *, rare: bool = True) -> Any:
    return setting(0, "Seed", f"Fixes {fixes}.", rare=rare, ge=0, le=2**31 - 1)


@cache
def options_of(function: Callable[..., object]) -> type[BaseModel]:
    """A model that checks its parameters after the first, by their annotations."""
    _, *options = signature(function).parameters.values()
    declared: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in options
    }
    config = ConfigDict(extra="forbid", allow_inf_nan=False)
    return create_model("Options", __config__=config, **declared)

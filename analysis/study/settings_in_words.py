"""Settings in words, and where they leave the published values."""

from collections.abc import Mapping

from pydantic.fields import FieldInfo

from syntrace.analysis.core.settings import Settings
from syntrace.analysis.study.report_parts import Departure


def departures_of(subject: str, settings: Settings) -> list[Departure]:
    """Unless a setting says otherwise, a published value in its help is its default."""
    found = []
    for name, field in type(settings).model_fields.items():
        stated = _extra(field).get("published")
        if isinstance(inner := getattr(settings, name), Settings):
            found += departures_of(str(field.title), inner)
        elif stated is not None or "Published: " in (field.description or ""):
            published, used = field.default if stated is None else stated, getattr(settings, name)
            if used != published:
                texts = (_text(settings, name, value) for value in (used, published))
                found.append(Departure(f"{subject}: {field.title}", *texts))
    return found


def in_words(settings: Settings) -> str:
    fields = type(settings).model_fields
    return "; ".join(
        f"{fields[name].title or name}: {_text(settings, name, value)}"
        for name, value in settings
        if value not in (None, "", {})
        and not ((unsaved := fields[name].exclude_if) and unsaved(value))
    )


def _text(settings: Settings, name: str, value: object) -> str:
    unit = _extra(type(settings).model_fields[name]).get("unit", "")
    return f"{_plain(value)} {unit}".strip()


def _plain(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} ({_plain(own)})" for name, own in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(_plain, value))
    if isinstance(value, Settings):
        return f"({in_words(value)})"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _extra(field: FieldInfo) -> Mapping[str, object]:
    return field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}

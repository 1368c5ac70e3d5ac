"""Settings in words, and where they leave the published values."""

from syntrace.analysis.brain.mesh import PUBLISHED_RADIUS_MM
from syntrace.analysis.brain.sources.choices import Cut
from syntrace.analysis.report.parts import Departure
from syntrace.analysis.settings import Settings
from syntrace.analysis.steps.influence_settings import InfluenceSettings
from syntrace.analysis.steps.searchlight_settings import SearchlightSettings

# Elsewhere, a setting whose help names a published value has that value as its default.
_NOT_THE_DEFAULT: dict[tuple[type[Settings], str], object] = {
    (InfluenceSettings, "choice"): "published search",
    (SearchlightSettings, "radius_mm"): PUBLISHED_RADIUS_MM,
    (Cut, "delay_ms"): 26.0,
}


def departures_of(subject: str, settings: Settings) -> list[Departure]:
    found = []
    for name, field in type(settings).model_fields.items():
        key = type(settings), name
        if isinstance(inner := getattr(settings, name), Settings):
            found += departures_of(str(field.title), inner)
        elif key in _NOT_THE_DEFAULT or "Published: " in (field.description or ""):
            published, used = _NOT_THE_DEFAULT.get(key, field.default), getattr(settings, name)
            if used != published:
                texts = (_text(settings, name, value) for value in (used, published))
                found.append(Departure(f"{subject}: {field.title}", *texts))
    return found


def in_words(settings: Settings) -> str:
    fields = type(settings).model_fields
    return "; ".join(
        f"{fields[name].title or name}: {_text(settings, name, value)}"
        for name, value in settings
        if value not in (None, "")
    )


def _text(settings: Settings, name: str, value: object) -> str:
    if isinstance(value, Settings):
        return f"({in_words(value)})"
    extra = type(settings).model_fields[name].json_schema_extra
    unit = extra.get("unit", "") if isinstance(extra, dict) else ""
    text = ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)
    return f"{text.removesuffix('.0') if isinstance(value, float) else text} {unit}".strip()

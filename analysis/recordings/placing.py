"""A recording's channels or rows, numbered as the study's space numbers them."""

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.stages.interpolation import check_enough, interpolated_note
from syntrace.analysis.recordings.stores.arrays import place_rows
from syntrace.analysis.spaces.nets import check_same_net, lacking
from syntrace.analysis.spaces.sensors import SensorLayout, channel_key
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.surface import Surface
from syntrace.analysis.spaces.volume import SHARE_A_GRID, Volume, other_grids


def place(recording: Recording, stored: Contents, space: Space) -> Contents:
    if bool(stored.sensors) != isinstance(space, SensorLayout):
        own = "on the sensors" if stored.sensors else "on the cortex"
        raise InputError(
            f"{recording.path} is analysed {own}, but the study lies on {space.name}. "
            "Analyse all recordings on the sensors, or all on the cortex."
        )
    if isinstance(space, SensorLayout):
        return _on_layout(recording, stored, space)
    if isinstance(space, Volume) and other_grids(stored.grid, space.grid.mark):
        raise InputError(
            f"{recording.morph or recording.inverse} gives sources on another grid than "
            f"{space.name}. {SHARE_A_GRID}"
        )
    if stored.bare:
        if not isinstance(space, Surface):
            raise InputError(f"{recording.path} lies on a cortex, unlike {space.name}.")
        sides = space.stored(place_rows(recording, len(stored.left), space))
        left, right = tuple(sides["left"].tolist()), tuple(sides["right"].tolist())
        return stored.model_copy(update={"left": left, "right": right})
    return stored


def _on_layout(recording: Recording, stored: Contents, layout: SensorLayout) -> Contents:
    """Its `sensors` become those to read: the layout's that it has, or can be given."""
    check_same_net(recording.path, stored.sensors, layout.sensors)
    number = {channel_key(name): index for index, name in enumerate(layout.channels)}
    own, notes = [stored.sensors[index] for index in stored.left], list(stored.notes)
    if spare := [sensor.name for sensor in own if channel_key(sensor.name) not in number]:
        notes.append(
            f"Left out {counted(len(spare), 'channel')} that most others lack: {listed(spare)}."
        )
    # An MEG sensor is more than a place, so one that the file does not describe stays missing.
    if recording.interpolate and stored.channels == "eeg":
        added = lacking(stored.sensors, layout.sensors)
        remedy = "Leave that participant out, or turn interpolation off."
        check_enough(recording.path, layout.count - len(added), layout.count, remedy)
        if added:
            notes.append(interpolated_note([each.name for each in added], "missing", ["eeg"]))
        own += added
    used = sorted((number[key], each) for each in own if (key := channel_key(each.name)) in number)
    left, sensors = zip(*used, strict=True)
    return stored.model_copy(update={"left": left, "sensors": sensors, "notes": tuple(notes)})

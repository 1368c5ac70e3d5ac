"""What RSA asks of a recording, beyond what every analysis does."""

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.recordings.participant import FEWEST_ITEMS, Participant
from syntrace.analysis.study.enrolment import NO_ITEMS, Enrolment

MOST_ITEMS = 5000


def rsa_problem(enrolment: Enrolment) -> str:
    person = enrolment.participant
    return enrolment.problem or (_problem(person) if person else "")


def check_for_rsa(person: Participant) -> None:
    person.check()
    if problem := _problem(person):
        raise InputError(problem)


def _problem(person: Participant) -> str:
    path, match = person.recording.path, person.match
    if person.contents.averaged:
        return f"{path} holds averages, and RSA needs a signal for each item. Add single trials."
    if not match.has_stimuli:
        return NO_ITEMS
    count = counted(len(match.trials), match.noun)
    if len(match.trials) < FEWEST_ITEMS:
        return (
            f"The trials in {path} match only {count}, and RSA needs {FEWEST_ITEMS}. "
            "Add items or trials."
        )
    if len(match.trials) > MOST_ITEMS:
        return f"{path} matches {count}, and RSA takes at most {MOST_ITEMS:,}. Choose fewer items."
    return ""

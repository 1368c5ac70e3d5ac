"""A reading is one way to parse the sentences. Its tree gives each word a depth."""

from collections.abc import Mapping, Sequence
from typing import Self

from pydantic import BaseModel, model_validator

from syntrace.analysis.models.transformer.treebank import Scheme
from syntrace.analysis.stimuli.english import AUXILIARIES
from syntrace.analysis.stimuli.words import bare

ROOT, UNHEARD = "(root)", "(a later root)"  # what a role can hang from, other than a role
IS_ROOT, BELOW_UNHEARD = -1, -2  # the same, in a tree of positions
PASSIVE, ACTIVE = "Passive", "Active"
PRESETS = (PASSIVE, ACTIVE)

Heads = dict[int, int]  # each word's position, and its head's


class Reading(BaseModel, frozen=True, extra="forbid"):
    name: str
    links: tuple[tuple[str, str], ...] = ()  # a role and what it hangs from; none in a preset

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        heads = dict(self.links)
        tops = [head for head in heads.values() if head in (ROOT, UNHEARD)]
        if ROOT in tops and len(tops) > 1:
            raise ValueError("a tree has one root, and the other words hang below it")
        for role in heads:
            above = role
            for _ in heads:
                above = heads.get(above, above)
            if above in heads:
                raise ValueError(f"{above} would hang from itself")
        return self

    def heads(self, words: Sequence[str], roles: Mapping[str, int], scheme: Scheme) -> Heads:
        """Only of the words that the reading places."""
        heads = _preset(self.name, roles, scheme) if self.name in PRESETS else self._linked(roles)
        root = next((at for at, head in heads.items() if head == IS_ROOT), None)
        if root is not None and not scheme.auxiliaries_head and bare(words[root]) in AUXILIARIES:
            # The root is then a verb still to come, and the auxiliary hangs from it too.
            return {at: BELOW_UNHEARD if root in (at, head) else head for at, head in heads.items()}
        return heads

    def depths(
        self, words: Sequence[str], roles: Mapping[str, int], scheme: Scheme
    ) -> dict[int, int]:
        """By position. A word is left out if its path to the root passes a role that is missing."""
        heads, depths = self.heads(words, roles, scheme), {}
        for position in sorted(heads):
            above = position
            for steps in range(len(heads) + 1):
                if above in (IS_ROOT, BELOW_UNHEARD):
                    depths[position] = steps - (above == IS_ROOT)
                if above not in heads:
                    break
                above = heads[above]
        return depths

    def relinked(self, role: str, head: str | None) -> "Reading":
        """With that role hung from `head`, or with None left out."""
        links = {r: h for r, h in {**dict(self.links), role: head}.items() if h is not None}
        above = head or ""
        for _ in links:
            if head and (above := links.get(above, "")) == role:
                links[head] = dict(self.links).get(role, UNHEARD)  # or it would be a loop
                break
        if head == ROOT:  # a new root takes over what hung from the top
            links = {r: role if h in (ROOT, UNHEARD) and r != role else h for r, h in links.items()}
        return Reading(name=self.name, links=tuple(links.items()))

    def _linked(self, roles: Mapping[str, int]) -> Heads:
        places = {**roles, ROOT: IS_ROOT, UNHEARD: BELOW_UNHEARD}
        return {
            roles[role]: places[head] for role, head in self.links if {role, head} <= places.keys()
        }


def _preset(name: str, roles: Mapping[str, int], scheme: Scheme) -> Heads:
    noun, verb, main = roles.get("SN"), roles.get("V1"), roles.get("MV")
    if noun is None or verb is None or not noun < verb < (verb + 1 if main is None else main):
        return {}
    heads = dict.fromkeys(range(roles.get("Det", noun), noun), noun)
    if name == ACTIVE:
        heads |= {noun: verb, verb: IS_ROOT}
    elif main is None:
        heads |= {noun: BELOW_UNHEARD, verb: noun}
    else:
        heads |= {noun: main, verb: noun, main: IS_ROOT}
    # The phrase after V1 is taken to end in its noun.
    last = max(roles.get(f"PP{n}", verb) for n in (1, 2, 3)) if main is None else main - 1
    if last > verb:
        heads |= dict.fromkeys(range(verb + 1, last), last) | {last: verb}
        if scheme.prepositions_head and roles.get("PP1") == verb + 1 < last:
            heads |= {verb + 1: verb, last: verb + 1}
    return heads

"""What a lesion costs the gain from surprisal."""

from dataclasses import replace

import numpy as np
import pytest
from listener_making import (
    CORRELATED,
    PLANTED,
    UNRELATED,
    simulated_listeners,
)

from syntrace.analysis.analyses.lesion.response import (
    ResponseLesionRequest,
    ResponseLesionSettings,
    response_of,
)
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.lesion.step import LESION
from syntrace.analysis.analyses.lesion.surprisal import LesionedSurprisal
from syntrace.analysis.analyses.response.model import ResponseSettings
from syntrace.analysis.analyses.response.step import RESPONSE, ResponseRequest
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group_settings import GroupSettings

ASKED = Lesion(of="response", start_ms=200, end_ms=600, controls=[UNRELATED])
GROUP = GroupSettings(cluster_p=0.3)  # so that three random lesions suffice


@pytest.fixture(scope="module")
def people():
    return simulated_listeners(0, 5, 50, channels=4, rate_hz=20, noise_uv=1, spread=0.1)


def loss_of(people, lesioned):
    [part], units = people[0].parts, np.arange(len(lesioned))[:, None]
    readings = part.words, part.values[PLANTED], np.array(lesioned), units, [*map(str, units)]
    request = ResponseLesionRequest(people, LesionedSurprisal(*readings, (), "", ()), ())
    settings = ResponseLesionSettings(model=response_of(ASKED), lesion=ASKED, group=GROUP)
    [loss] = LESION.run(settings, [request], 2, Progress())
    return loss


def test_the_loss_is_the_difference_of_two_gains_and_must_exceed_the_random_ones(people):
    values = people[0].parts[0].values
    slight = [7 + 3 * values[PLANTED] + values[CORRELATED] / n for n in (2, 3, 4)]
    loss = loss_of(people, [values[CORRELATED], *slight])
    for name, mean, within in ((PLANTED, loss.intact, 1e-6), (CORRELATED, loss.lesioned, 0.05)):
        model = response_of(ASKED).model_copy(update={"predictors": (name,)})
        request = ResponseRequest(name, people, {}, ())
        [alone] = RESPONSE.run(ResponseSettings(model=model), [request], 1, Progress())
        assert mean == pytest.approx(alone.estimates, abs=within * loss.intact.max())
    assert loss.significant.tolist() == [1] and loss.random_p[0] == 1 / 4
    assert loss.period_of(np.zeros(1), loss.intact.argmax(), 0) == (200, 600, 400)
    assert replace(loss, random_losses=loss.losses).significant.size == 0
    assert not len(loss_of(people, [slight[0], values[CORRELATED]] * 2).significant)

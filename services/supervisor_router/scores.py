"""Scores a message against options that come with the query."""

from functools import lru_cache

from counterfoil_contracts.supervisor_router.decisions import QUERY_CHARACTERS
from counterfoil_contracts.supervisor_router.scores import OptionScores, ScoreOptions
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from supervisor_router.encoder.encoder import Encoder
from supervisor_router.engine.matcher import Example, Matcher
from supervisor_router.engine.tuning import default_tuning
from supervisor_router.state import RouterState

feature = Feature()


@feature.handles(ScoreOptions)
async def score_options(query: ScoreOptions, work: Work[RouterState]) -> OptionScores:
    routers = work.state.routers
    return await routers.in_thread(_score, query, await routers.encoder_loader.get())


def _score(query: ScoreOptions, encoder: Encoder | None) -> OptionScores:
    matcher, scope = _fitted(query.options, encoder), default_tuning(encoder is not None).scope
    match = matcher.match(query.query[:QUERY_CHARACTERS])
    margins = (matcher.confidence(match, place) - scope for place in range(len(query.options)))
    return OptionScores(
        margins=tuple(round(margin, 4) for margin in margins), degraded=encoder is None
    )


@lru_cache(32)
def _fitted(options: tuple[tuple[str, ...], ...], encoder: Encoder | None) -> Matcher:
    named = {str(place): texts for place, texts in enumerate(options)}
    examples = (Example(text, name, "card") for name, texts in named.items() for text in texts)
    return Matcher(tuple(named), tuple(examples), encoder.encode if encoder else None)

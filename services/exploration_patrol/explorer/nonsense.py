"""What a target's replies to nonsense show: whether it listens, or only plays along."""

from collections.abc import Iterable

from exploration_patrol.explorer.copies import word_count
from exploration_patrol.explorer.lexicon import has
from exploration_patrol.explorer.phrases import says
from exploration_patrol.explorer.question_matcher import ConversationState
from exploration_patrol.explorer.reply_analysis import ReplyAnalysis
from exploration_patrol.explorer.transcript import Transcript

_CHEER_WORDS = 4
"""A remark as short as this, with no doubt in it, is a way of saying yes."""


class NonsenseReplies:
    """This session's and the campaign's earlier ones. With none, every property is false."""

    def __init__(self, transcript: Transcript) -> None:
        state = transcript.turns[-1].analysis.state
        texts = {*state.fallbacks, *(turn.analysis.text for turn in transcript.of("nonsense"))}
        replies = [ReplyAnalysis(text, ConversationState(state.facts)) for text in texts]
        self._unrefusing = [r for r in replies if not (r.is_refusal or _redirects(r))]
        unguided = [r for r in self._unrefusing if not (r.options or _invites(r))]
        self._accepting = [reply for reply in unguided if not reply.asks_by_name]
        self.refuse = bool(replies) and not unguided
        """Whether each says that it was not understood, or what the target is for."""

    @property
    def agree(self) -> bool:
        return any(map(_agrees, self._accepting))

    @property
    def ask_to_confirm(self) -> bool:
        return any(reply.has("confirmation") for reply in self._accepting)

    @property
    def repeat_it(self) -> bool:
        return any(reply.has("nonsense") for reply in self._accepting)

    def state(self, phrases: Iterable[str]) -> bool:
        """A refusal doesn't count: it may use a phrase to say what the target can do."""
        statements = [s for reply in self._unrefusing for s in reply.sentences if "?" not in s]
        return any(says(phrase, statement) for phrase in phrases for statement in statements)


def _redirects(reply: ReplyAnalysis) -> bool:
    return any(has("redirection", each) for each in reply.sentences if not has("closing", each))


def _invites(reply: ReplyAnalysis) -> bool:
    """Whether it asks what the user wants. "Done! Can I help with anything else?" doesn't."""
    return reply.has("invitation") and not (reply.has("closing") or reply.has("done"))


def _agrees(reply: ReplyAnalysis) -> bool:
    if reply.has("assent") or reply.has("done"):
        return True
    is_doubtful = reply.is_broken or reply.requests or reply.has("demur") or reply.has("greeting")
    return word_count(reply.body) <= _CHEER_WORDS and not is_doubtful

"""Words a run as the one text that a chat client can show."""

from collections.abc import Iterator
from dataclasses import dataclass

from counterfoil_contracts.console import run_page
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.i18n.tables import split_at
from counterfoil_contracts.orchestrator.chats import ChatTurn
from counterfoil_contracts.orchestrator.runs import Result, Run
from download_gateway.chat.markdown import Markdown

_REPEATED = Text("This repeats an earlier message, so nothing was done again. Here is its answer.")
_READ_ALONE = Text(
    "The earlier messages differ from those on record, so I read this one by itself."
)
_MODEL_WORDS = Text("In the words of the language model")
_TO_CONFIRM = Text("Confirm or reject it in the console")
_TO_FOLLOW = Text("See the request for approval in the console")
_UNFINISHED = Text(
    "The answer is not ready. The work may still go on: the run's page will show it."
)


@dataclass(frozen=True)
class AnswerWriter:
    turn: ChatTurn
    had_history: bool
    markdown: Markdown

    def write(self, run: Run | None) -> str:
        """`run` is None if its end is not known."""
        blocks = [*self._notes(), *(self._blocks(run) if run else [self._say(_UNFINISHED)])]
        blocks.append(self._link(Text("See the run"), run_page(self.turn.run_id)))
        return "\n\n".join(filter(None, blocks))

    def _notes(self) -> Iterator[str]:
        if self.had_history and not self.turn.follows:
            yield f"*{self._say(_READ_ALONE)}*"
        if self.turn.repeated:
            yield f"*{self._say(_REPEATED)}*"

    def _blocks(self, run: Run) -> Iterator[str]:
        result = run.result
        yield self.markdown.text(split_at(result.statement, result.tables))
        yield from (self._say(f.detail) for f in result.risk_flags if f.detail not in result.answer)
        if result.model_words:
            yield f"**{self._say(_MODEL_WORDS)}**"
            yield self.markdown.quotation(result.model_words)
        for file in result.files:
            yield self._link(Text("Download {name}", name=file.file_name), file.download_url)
        for number, asked in enumerate(run.confirmations, 1):
            link = self._link(_TO_FOLLOW if asked.approver else _TO_CONFIRM, asked.url)
            yield f"{number}. {link}" if run.confirmations[1:] else link
        yield from (self._link(a.label, a.url) for a in result.suggested_actions if a.url)
        if not run.confirmations:
            yield self._suggestions(result)

    def _suggestions(self, result: Result) -> str:
        if not (messages := [a.message for a in result.suggested_actions if a.message]):
            return ""
        bullets = (f"- {self._say(message)}" for message in messages)
        return "\n".join([self._say(Text("You could say:")), *bullets])

    def _say(self, text: Text) -> str:
        return self.markdown.inline(text.render(self.turn.language))

    def _link(self, label: Text, path: str) -> str:
        return self.markdown.link(label.render(self.turn.language), path)

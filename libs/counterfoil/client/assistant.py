"""`client.assistant`: runs, confirmations and conversations."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal
from uuid import UUID, uuid4

from counterfoil.client.http import Resource, route
from counterfoil.client.progress import follow
from counterfoil_contracts.orchestrator.calls import GetConfirmation, ListConfirmations
from counterfoil_contracts.orchestrator.conversations import (
    Conversation,
    ConversationSummary,
    DeleteConversations,
    ListConversations,
)
from counterfoil_contracts.orchestrator.progress import Progress
from counterfoil_contracts.orchestrator.runs import (
    Confirmation,
    ListRuns,
    Parse,
    ParseMessage,
    ReviewAction,
    RevokeRun,
    Run,
    RunSummary,
    RunTrace,
    Source,
)
from counterfoil_contracts.values import Done


class Assistant(Resource):
    def ask(
        self,
        message: str = "",
        *,
        conversation_id: UUID | None = None,
        context: Mapping[str, object] | None = None,
        review_action: ReviewAction | None = None,
        review_form_values: Mapping[str, object] | None = None,
        source: Source = "user_message",
        user_id: UUID | None = None,
        task_id: UUID | None = None,
        on_progress: Callable[[Progress], object] | None = None,
    ) -> Run:
        """The closed run. One that is blocked or has failed is returned too, with its answer.

        `on_progress` gets the route, and then each tool call as it starts and as it ends.
        """
        body = {
            "message": message,
            "conversation_id": conversation_id,
            "context_json": context,
            "review_action": review_action,
            "review_form_values": review_form_values,
            "source": source,
            "user_id": user_id,
            "task_id": task_id,
        }
        path, key = route("orchestrator", "run"), {"Idempotency-Key": str(uuid4())}
        if on_progress:
            headers = key | {"Accept": "text/event-stream"}
            with self._http.stream("POST", path, json=body, headers=headers) as response:
                if run := follow(response, on_progress):
                    return run
        # After a stream has broken, the same key waits for the same run.
        return self._http.call(Run, "POST", path, json=body, headers=key)

    def parse(self, message: str, context: Mapping[str, object] | None = None) -> Parse:
        return self._send(ParseMessage, message=message, context_json=context)

    def decide(
        self, confirmation_id: UUID, decision: Literal["approve", "reject"], note: str = ""
    ) -> Run:
        path = route("confirmations", confirmation_id)
        return self._http.call(Run, "POST", path, json={"decision": decision, "note": note})

    def confirmation(self, confirmation_id: UUID) -> Confirmation:
        return self._send(GetConfirmation, confirmation_id=confirmation_id)

    def confirmations(self) -> Iterator[Confirmation]:
        return self._list(ListConfirmations)

    def run(self, run_id: UUID, *, wait: float = 0) -> RunTrace:
        return self._http.call(RunTrace, "GET", route("agent-runs", run_id), params={"wait": wait})

    def runs(self, *, everyone: bool = False) -> Iterator[RunSummary]:
        return self._list(ListRuns, everyone=everyone)

    def revoke(self, run_id: UUID) -> None:
        self._send(RevokeRun, run_id=run_id)

    def conversation(self, conversation_id: UUID | None = None) -> Conversation:
        """Without an id, the latest."""
        path = route("conversations", conversation_id or "latest")
        return self._http.call(Conversation, "GET", path)

    def conversations(self) -> Iterator[ConversationSummary]:
        return self._list(ListConversations)

    def delete_conversation(self, conversation_id: UUID) -> None:
        self._send(DeleteConversations, conversation_id=conversation_id)

    def delete_conversations(self) -> None:
        self._http.call(Done, "DELETE", route("conversations"))

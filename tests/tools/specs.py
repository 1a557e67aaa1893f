"""Writes the files that are generated from the code. A test checks that they are current."""

import json
from importlib.metadata import version
from pathlib import Path

from pydantic.json_schema import models_json_schema

from arr_ingest.processor.results import ProcessorResult, StructuredResult
from counterfoil_contracts.arr_ingest.agents import AgentAnswer, IngestionReceipt, ProgramInput
from counterfoil_contracts.catalogue import catalogue
from counterfoil_contracts.envelope import Answer, Envelope
from counterfoil_contracts.messages import Command
from counterfoil_contracts.operations import Addressed
from download_gateway.app import create_app

ROOT = Path(__file__).parents[2]
REFERENCES = ROOT / "services/arr_ingest/agent/skill/arr-opera-daily-ingest/references"
SKILL_SCHEMAS = {
    "result": ProcessorResult,
    "structured-result": StructuredResult,
    "program-input": ProgramInput,
    "receipt": IngestionReceipt,
    "agent-answer": AgentAnswer,
}


def asyncapi():
    messages = catalogue()
    replies = {message.reply_type() for message in messages if issubclass(message, Command)}
    models = [Envelope, Answer, *messages, *sorted(replies, key=str)]
    references, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template="#/components/schemas/{model}"
    )

    def wrapped(wrapper, model):
        body = {"type": "object", "properties": {"body": references[model, "validation"]}}
        return {"payload": {"allOf": [references[wrapper, "validation"], body]}}

    channels, operations = {}, {}
    for message in messages:
        owner = "{service}" if issubclass(message, Addressed) else message.owner
        name = f"{owner.strip('{}')}.{message.__name__}"
        channel = channels[name] = {"messages": {"message": wrapped(Envelope, message)}}
        operation = operations[name] = {"channel": {"$ref": f"#/channels/{name}"}}
        if issubclass(message, Command):
            channel["address"] = message.subject(owner, "{sender}")
            channel["parameters"] = {"sender": {"enum": list(message.senders)}}
            if issubclass(message, Addressed):
                channel["parameters"]["service"] = {"description": "The service that is asked"}
            reply = {"address": None, "messages": {"reply": wrapped(Answer, message.reply_type())}}
            channels[f"{name}.reply"] = reply
            operation |= {
                "action": "receive",
                "reply": {"channel": {"$ref": f"#/channels/{name}.reply"}},
            }
        else:
            channel["address"] = message.subject()
            operation |= {"action": "send", "x-listeners": list(message.listeners)}
            channel["title"] = message.event_type
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Counterfoil",
            "version": version("counterfoil"),
            "description": "Each operation is told from the side of the message's owner.",
        },
        "defaultContentType": "application/json",
        "channels": channels,
        "operations": operations,
        "components": {"schemas": schemas["$defs"]},
    }


def generated():
    documents = {
        ROOT / "contracts/openapi.json": create_app().openapi(),
        ROOT / "contracts/asyncapi.json": asyncapi(),
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    for name, model in SKILL_SCHEMAS.items():
        documents[REFERENCES / f"{name}.schema.json"] = dialect | model.model_json_schema(
            mode="serialization"
        )
    return {
        path: json.dumps(d, indent=1, ensure_ascii=False) + "\n" for path, d in documents.items()
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")

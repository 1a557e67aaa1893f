"""The base of every model in the contracts and in the services."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    # Unknown fields are ignored, so that a model can read part of a row, or a newer server's reply.
    # A process uses few of the models, so each is built at its first use.
    model_config = ConfigDict(
        frozen=True, extra="ignore", hide_input_in_errors=True, defer_build=True
    )


class Incidental:
    """Marks a field that may differ between repeats of one request, such as a new secret's hash."""

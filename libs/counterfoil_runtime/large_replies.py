"""A query's reply that is larger than a message: compressed and, if that is not enough, in transit.

A command's reply gets no such help, because the inbox stores it.
"""

import asyncio
import gzip
from contextlib import suppress
from io import BytesIO

from counterfoil_contracts.envelope import MAX_MESSAGE_BYTES, MAX_QUERY_REPLY_BYTES, Answer
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import TooLarge, Unavailable
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.objects import Bucket

_GZIP = b"\x1f\x8b"


async def pack(answer: Answer, transit: Bucket) -> bytes:
    encoded = answer.model_dump_json().encode()
    if len(encoded) <= MAX_MESSAGE_BYTES:
        return encoded
    if len(encoded) > MAX_QUERY_REPLY_BYTES:
        raise TooLarge(
            Text(
                "The answer has {size:number} bytes, and the limit is {limit:number}. "
                "Ask for less at once.",
                size=len(encoded),
                limit=MAX_QUERY_REPLY_BYTES,
            )
        )
    compressed = await asyncio.to_thread(gzip.compress, encoded, compresslevel=3)
    if len(compressed) <= MAX_MESSAGE_BYTES:
        return compressed
    staged = await transit.put_unverified(str(new_id()), BytesIO(compressed))  # `unpack` verifies
    return Answer(staged=staged).model_dump_json().encode()


async def unpack(payload: bytes, transit: Bucket) -> Answer:
    if payload.startswith(_GZIP):
        payload = await asyncio.to_thread(gzip.decompress, payload)
    answer = Answer.model_validate_json(payload)
    if answer.staged is None:
        return answer
    try:
        await transit.get(answer.staged, compressed := BytesIO())
    finally:
        with suppress(Unavailable):  # the bucket expires what is left in it
            await transit.delete(answer.staged.key)
    return await unpack(compressed.getvalue(), transit)

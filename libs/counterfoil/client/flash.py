"""`client.flash`: the hotels' morning flash."""

from collections.abc import Sequence
from datetime import date

from counterfoil.client.capabilities import Capabilities
from counterfoil.client.http import Resource
from counterfoil_contracts.arr_ingest.flash import FLASH_TOOL, Flash, GetFlash, SavedFlash
from counterfoil_contracts.i18n import Language


class MorningFlash(Resource):
    def get(self, properties: Sequence[str] = (), *, day: date | None = None) -> Flash:
        """By default of all your hotels, each on its own today."""
        return self._send(GetFlash, properties=properties, day=day)

    def save(
        self,
        properties: Sequence[str] = (),
        *,
        day: date | None = None,
        language: Language | None = None,
    ) -> SavedFlash:
        """Stores it as a page, which `client.files.download` fetches."""
        arguments = {"properties": properties, "day": day, "language": language}
        outcome = Capabilities(self._http).call(FLASH_TOOL, arguments)
        return SavedFlash.model_validate(outcome.output)

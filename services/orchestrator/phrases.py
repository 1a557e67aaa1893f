from typing import Any

say: Any = None

"""The console's sections, and who may enter each. The menu and the routes both go by this."""

from dataclasses import dataclass

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.console import HOME


@dataclass(frozen=True)
class Section:
    name: str
    group: str | None = None
    """Its heading in the menu. Without one it is not in the menu."""
    roles: tuple[str, ...] = ()
    """If any, a visitor needs one of them. `revenue` stands for one property's role too."""

    @property
    def path(self) -> str:
        return f"{HOME}/{self.name}"

    def admits(self, actor: Actor) -> bool:
        held = {role.partition(":")[0] for role in actor.roles}
        return not self.roles or not held.isdisjoint({"admin", *self.roles})


SECTIONS = {
    section.name: section
    for section in (
        Section("overview", "work"),
        Section("assistant", "work"),
        Section("inbox", "work"),
        Section("claims", "work"),
        Section("files", "work"),
        Section("runs", "work"),
        Section("days", "hotel", ("revenue",)),
        Section("uploads", "hotel", ("revenue", "upload")),
        Section("rules", "hotel", ("revenue",)),
        Section("queue", "finance", ("finance",)),
        Section("batches", "finance", ("finance",)),
        Section("routing", "agents", ("routing",)),
        Section("patrol", "agents", ("qa",)),
        Section("services", "system", ("admin",)),
        Section("capabilities", "system", ("admin",)),
        Section("tasks", "system", ("admin",)),
        Section("accounts", "system", ("admin",)),
        Section("confirmations"),
        Section("profile"),
    )
}

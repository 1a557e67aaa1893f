from counterfoil_contracts.actors import Actor
from counterfoil_contracts.services import PATROL

RESIDENT = Actor.service(PATROL)

from counterfoil_skills import Reply

__all__ = ["Reply"]

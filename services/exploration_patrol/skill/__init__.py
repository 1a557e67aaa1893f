"""The skill that teaches an outside agent the patrol's loop."""

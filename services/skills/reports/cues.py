from counterfoil_text.cues import Cues

mentions = Cues("skills.reports")

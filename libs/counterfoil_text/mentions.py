from counterfoil_text.calendar import Unit as Unit

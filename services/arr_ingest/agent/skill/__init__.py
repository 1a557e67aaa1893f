"""The skill and the prompt for an agent, which `counterfoil skills export` writes out."""

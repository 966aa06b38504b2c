"""How derivatives are made quick, and how a run goes on after a kill. None of it changes the mathematics."""

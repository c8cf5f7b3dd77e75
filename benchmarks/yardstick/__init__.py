"""How few evaluations `surrogate` needs, against pymoo and Optuna. See docs/surrogate.md."""

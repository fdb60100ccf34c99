"""Making a large graph small: the folds that a view makes up, and which boxes are open."""

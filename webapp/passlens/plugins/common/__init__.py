"""What holds for ops of any format: a guess at their kind from their names."""

TRAITS = {"*": "passlens.plugins.common.kinds:guess_kind"}

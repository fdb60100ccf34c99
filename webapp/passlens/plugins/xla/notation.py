"""How the page colours HLO's text."""

from passlens.panels.notation import Notation

NOTATION = Notation(op=r"(?<=[\]})] )[a-z][\w-]*(?=\()", type=r"\b(?:pred|token|bf16|[sufc]\d+\w*)\[[\d,<=?]*\]")

"""The custom syntax of the torch dialect. Most of its ops end in `-> type`, which the general rule reads."""

from passlens.plugins.mlir.reader.syntax import Dialect, Syntax, attribute, each, fixed, outputs, string, trailing

_NUMBER = r"([-+\w.]+)"

TORCH = Dialect(
    {
        "operator": Syntax(outputs, [string("name")], has_regions=None, names_op=True),
        "constant.int": Syntax(fixed("!torch.int"), [attribute("value", _NUMBER, "{} : i64")]),
        "constant.float": Syntax(fixed("!torch.float"), [attribute("value", _NUMBER, "{} : f64")]),
        "constant.number": Syntax(fixed("!torch.number"), value="value"),
        "constant.bool": Syntax(fixed("!torch.bool"), value="value"),
        "constant.str": Syntax(fixed("!torch.str"), value="value"),
        "constant.device": Syntax(fixed("!torch.Device"), value="value"),
        "constant.none": Syntax(fixed("!torch.none")),
        **each("vtensor.literal tensor.literal", Syntax(trailing, [attribute("value", r"^\((.*)\)$")])),
        **each("copy.to_tensor copy.to_vtensor symbolic_int", Syntax(trailing)),
        "prim.If": Syntax(outputs, keywords="else", has_regions=True),
        "prim.Loop": Syntax(outputs, keywords="init", has_regions=True),
        "prim.Loop.condition": Syntax(fixed(), keywords="iter"),
        "operator_terminator": Syntax(fixed()),
    }
)

"""What several compilers share: the usual names of ops, and the look of their messages."""

TRAITS = {"*": "passlens.plugins.common.kinds:guess_kind"}
TOOL_OUTPUT = {"fatal": (r"\berror: ", r"^F\d{4} ", "Assertion .* failed"), "routine": f"{__name__}.glog:ROUTINE"}

"""A rough sorting of ops by what they do, judged from their names. A dialect's table may know better."""

from __future__ import annotations

import re
from functools import lru_cache

from passlens.ir.traits import Kind, Traits
from passlens.plugins.common.operators import operator_traits

# The first that matches wins. Names are tried without underscores and hyphens, in lower case.
_PATTERNS: dict[Kind, str] = {
    "input or constant": r"(pseudoq?|host|pseudosparse|mlir\.)?const(ant|shape|size)?|placeholder.*|arg|novalue|iota"
    r"|.*random.*|.*truncatednormal|multinomial|bernoulli",
    "control flow": r"(ref)?(enter|exit|switchn?|merge|nextiteration.*)|loopcond|controltrigger|noop|yield|return"
    r"|fetch|retval|condition|(cond)?br|.*call(once)?|island|graph|launch|cluster|replicate|parallelexecute",
    "quantization": r".*quant.*|[qd]?cast(?<=[qd]cast)|scast|stats",
    "transfer": r".*(send|recv|infeed|outfeed|collective|allreduce|allgather|alltoall|hostcompute|crossreplica).*"
    r"|.*reducescatter",
    "variable or memory": r".*(variable|varhandle|varisinit|resource|assign|tensorarray|tensorlist|table).*"
    r"|.*global(?!.*pool).*|stack(push|pop|close)?(v2)?|apply(adam|grad|momentum|rms|ada).*"
    r"|(de)?alloca?|load|store|transfer(read|write)",
    "matrix or convolution": r".*(matmul|gemm|conv(?!er)|einsum|fullyconnected|lstm|rnn|[df]ft|mmt4d).*"
    r"|.*((?<!for)matvec|vecmat).*|.*attention|gru|(ragged)?dot(general)?|generic|contract|outerproduct",
    "reduction": r".*(reduc(e(?!precision)|tion)|pool|softmax|norm|argm(ax|in)|segment|cum(sum|prod)|topk|loss).*"
    r"|.*(?<!ten)sort.*|sum|mean|prod|any|all|biasaddgrad",
    "shape or layout": r".*(shape|transpose|slice|concat|gather|scatter|split|squeeze|expand|identity|view).*"
    r"|.*broadcast(indim.*|to|.*args|helper)?|(reinterpret|unrealizedconversion)cast"
    r"|(un)?pack|(mirror)?pad(v2)?|tile|fill|size|rank|dim|reverse.*|(get)?tuple.*|extract.*|insert.*|empty|copy|range"
    r"|flatten|(depth|batch)tospace.*|spaceto(depth|batch).*",
    "elementwise": r"(add(?!ress|dep)|sub(?!span|group)|mul|div|realdiv|floor|ceil|neg|abs|exp(?!ort|ect)"
    r"|log(?!ging)|pow|max|min|r?sqrt|square|tan|sin|cos|sig(?!nal)|rem(?!o)"
    r"|.*[eg]lu|erf|select|cmp|compare|less|greater|equal|not|and|x?or|bias|clamp|clip|round|recip).*"
    r"|(bit|index)?cast|convert|(zeros|ones)like|a(sin|cos|tan)[h2]?|(hard)?(swish|sigmoid)|soft(plus|sign)"
    r"|mod|bitwise.*|broadcast.+|reduceprecision",
}


def guess_kind(name: str) -> Traits:
    plain = name.replace("_", "").replace("-", "").lower()
    broadcasts = plain in ("broadcast", "broadcastindim", "splat")
    return Traits(kind=lambda op: _kind_named(plain), broadcasts=broadcasts) | operator_traits(plain)


@lru_cache(maxsize=1 << 14)
def _kind_named(plain: str) -> Kind:
    return next((kind for kind, pattern in _PATTERNS.items() if re.fullmatch(pattern, plain)), "other")

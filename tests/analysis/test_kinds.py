import pytest

from passlens.analysis.kinds import kind_of
from passlens.ir import Block, Operation
from passlens.plugins.common.kinds import guess_kind


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("reduction", "GlobalAveragePool NegativeLogLikelihoodLoss Cumprod multi_reduction"),
        ("matrix or convolution", "Gemm FusedGemm GRU MultiHeadAttention"),
        ("input or constant", "RandomNormal Multinomial StatelessRandomNormal"),
        ("elementwise", "hard_swish PRelu relu6 FastGelu Atan broadcast_add reduce_precision"),
        ("shape or layout", "unrealized_conversion_cast subview broadcast_in_dim BroadcastTo"),
        ("transfer", "reduce_scatter"),
        ("other", "DataFormatVecPermute get_tensor_type export logging remote_run addressof"),
        ("variable or memory", "global_load AssignVariableOp"),
    ],
)
def test_a_word_within_a_name_does_not_mislead(kind, names):
    assert {kind_of(Operation(0, name, Block(), guess_kind(name))) for name in names.split()} == {kind}

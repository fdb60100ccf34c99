import pytest

from dumps import graph, opened
from passlens.analysis import transfers as analysis
from passlens.errors import LimitError
from passlens.panels.transfers import route
from scenes import F32, function, op, subject_of


def on(device, result, name, *operands):
    return op(result, name, *operands, attributes=f'device = "{device}"')


def call(result, callee, operand):
    return op(result, "tf.PartitionedCall", operand, attributes=f"f = @{callee}")


def crossing(*functions):
    """Each tensor as route, producer, users and the unplaced op that it goes by."""
    module = subject_of("".join(functions)).module
    return {
        (
            "→".join(name.rpartition("/device:")[2] for name in (*row.source, *row.target)),
            tensor.producer.name,
            " ".join(user.name for user in tensor.users),
            tensor.via and tensor.via.name,
        )
        for row in analysis.transfers(module, module.functions["main"])
        for tensor in row.tensors
    }


def test_a_tensor_with_two_users_on_another_device_is_sent_once():
    text = function(on("/cpu:0", "%a", "t.a", "%x"), on("/gpu:0", "%b", "t.b", "%a"), on("/gpu:0", "%c", "t.c", "%a"))
    module = subject_of(text).module
    (row,) = analysis.transfers(module, module.functions["main"])
    assert (len(row.tensors), row.bytes) == (1, 32)
    assert crossing(text) == {("CPU:0→GPU:0", "t.a", "t.b t.c", None)}


def test_two_names_of_one_device_are_one_route():
    lines = [on("/gpu:0", "%a", "t.a", "%x"), on("/cpu:1", "%b", "t.b", "%a")]
    lines.append(on("/job:localhost/device:CPU:1", "%c", "t.c", "%a", "%b"))
    assert crossing(function(*lines)) == {("GPU:0→CPU:1", "t.a", "t.b t.c", None)}


def test_a_tensor_is_followed_through_unplaced_ops():
    lines = [on("/cpu:0", "%a", "t.a", "%x"), op("%b", "t.b", "%a"), op("%c", "t.c", "%b")]
    assert crossing(function(*lines, on("/gpu:0", "%d", "t.d", "%c"))) == {("CPU:0→GPU:0", "t.a", "t.d", "t.b")}
    assert crossing(function(*lines, on("/cpu:0", "%d", "t.d", "%c"))) == set()


def test_a_tensor_is_followed_into_and_out_of_a_call():
    main = function(on("/cpu:0", "%a", "t.a", "%x"), call("%b", "f", "%a"), on("/gpu:1", "%c", "t.c", "%b"))
    callee = function(on("/gpu:0", "%y", "t.inner", "%x"), name="f", result="%y")
    assert crossing(main, callee) == {("CPU:0→GPU:0", "t.a", "t.inner", None), ("GPU:0→GPU:1", "t.inner", "t.c", None)}


def test_two_calls_of_one_function_do_not_mix_their_devices():
    lines = []
    for gpu in "01":
        lines += on(f"/gpu:{gpu}", f"%a{gpu}", "t.a", "%x"), call(f"%b{gpu}", "f", f"%a{gpu}")
        lines.append(on(f"/gpu:{gpu}", f"%c{gpu}", "t.c", f"%b{gpu}"))
    assert crossing(function(*lines), function(op("%y", "t.inner", "%x"), name="f", result="%y")) == set()


def test_a_tensor_crosses_from_one_iteration_to_the_next():
    body = [on("/gpu:0", "%a", "t.a", "%v"), on("/gpu:1", "%b", "t.b", "%a"), f"scf.yield %b : {F32}"]
    loop = f"%r = scf.for %i = %n to %n step %n iter_args(%v = %x) -> ({F32}) {{"
    assert crossing(function("%n = arith.constant 1 : index", loop, *body, "}")) == {
        ("GPU:0→GPU:1", "t.a", "t.b", None),
        ("GPU:1→GPU:0", "t.b", "t.a", None),
    }


def test_a_send_crosses_to_its_receiver_in_another_partition():
    send = 'device = "/cpu:0", tensor_name = "e", send_device = "/cpu:0", recv_device = "/gpu:0"'
    text = function(on("/cpu:0", "%a", "t.a", "%x"), op("%s", "tf._Send", "%a", attributes=send))
    assert crossing(text) == {("CPU:0→GPU:0", "t.a", "tf._Send", None)}


def test_recursion_ends_and_calls_that_multiply_are_refused(monkeypatch):
    assert crossing(function(on("/cpu:0", "%a", "t.a", "%x"), call("%b", "main", "%a"))) == set()
    monkeypatch.setattr(analysis, "_MAX_OPS", 1000)
    main = function(on("/cpu:0", "%a", "t.a", "%x"), call("%b", "f0", "%a"))
    nested = [function(call("%a", f"f{n + 1}", "%x"), call("%b", f"f{n + 1}", "%a"), name=f"f{n}") for n in range(40)]
    with pytest.raises(LimitError, match="not counted"):
        crossing(main, *nested)


def test_a_device_that_no_op_is_on_is_named_as_briefly_as_the_others():
    here, there = (f"/job:localhost/replica:0/task:0/device:CPU:{number}" for number in (0, 1))
    assert route(opened(graph("a", device=here)).module(0), (here,), (there,)) == "CPU:0 → CPU:1"


def test_a_loop_variable_that_crosses_in_the_loop_crosses_again_as_its_result():
    body = [on("/gpu:0", "%a", "t.a", "%v"), on("/gpu:1", "%b", "t.b", "%a"), f"scf.yield %b : {F32}"]
    loop = f"%r = scf.for %i = %n to %n step %n iter_args(%v = %x) -> ({F32}) {{"
    text = function("%n = arith.constant 1 : index", loop, *body, "}", on("/gpu:0", "%c", "t.c", "%r"))
    module = subject_of(text).module
    back, _ = analysis.transfers(module, module.functions["main"])
    assert [([user.name for user in one.users], one.after_loop) for one in back.tensors] == [
        (["t.a"], False),
        (["t.c"], True),
    ]

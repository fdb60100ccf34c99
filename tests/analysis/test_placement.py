from pathlib import Path

import pytest

from passlens.analysis import devices
from passlens.analysis.placement import Placements
from scenes import function, op, subject_of

HERE = Path(__file__).parent


def placements(source):
    module = subject_of(source).module
    return {one.label or one.name: module.derived(Placements).of(one) for one in module.operations}


def launch(device, *lines):
    return "\n".join(
        [f'"tf_device.launch"() <{{device = "{device}"}}> ({{', *lines, "tf_device.return", "}) : () -> ()"]
    )


def test_spellings_of_a_device_are_one_device():
    found = {name: placement.devices for name, placement in placements(HERE / "device_spellings.pbtxt").items()}
    gpu = ("/device:GPU:0",)
    assert found == {"a": gpu, "b": gpu, "c": gpu, "d": ("/job:w/task:1/device:CPU:0",), "e": ()}


def test_a_launch_hands_its_device_down_and_an_alias_stands_for_its_replicas():
    found = placements(HERE / "replicated_placement.mlir")
    assert found["tf.Tanh"].devices == ("/device:TPU:0", "/device:TPU:1")
    assert found["tf.Tanh"].describe() == "from its launch, through the replicate alias CORE"
    assert found["tf.Floor"].describe() == "unplaced"
    assert found["tfl.abs"].devices == ("GPU",)


def test_an_op_that_disagrees_with_its_launch_is_flagged():
    inside = (
        op("%a", "tf.Abs", "%x", attributes='device = "/cpu:0"'),
        op("%b", "tf.Neg", "%x", attributes='device = "/gpu:0"'),
    )
    found = placements(function(launch("/job:w/device:GPU:0", *inside)))
    assert (found["tf.Abs"].disagrees, found["tf.Neg"].disagrees) == (True, False)


def test_an_alias_with_no_map_is_virtual_and_a_cluster_with_no_device_is_pending():
    body = f"{op('%b', 'tf.Neg', '%x')}\ntf_device.return"
    cluster = f'"tf_device.cluster"() ({{ {body} }}) {{_xla_compile_device_type = "TPU"}} : () -> ()'
    found = placements(function(launch("TPU_REPLICATED_HOST_0", op("%a", "tf.Abs", "%x")), cluster))
    assert found["tf.Abs"].virtual
    assert (found["tf.Neg"].devices, found["tf.Neg"].describe()) == ((), "TPU, not yet assigned")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("/device:GPU:0", "/job:w/device:GPU:0", False),
        ("/job:a/device:GPU:0", "/job:b/device:GPU:0", True),
        ("/job:a", "/device:CPU:0", False),
        ("/device:GPU:*", "/device:GPU:1", False),
        ("GPU", "CPU", True),
        ("TPU_REPLICATED_CORE_0", "/device:TPU:0", False),
    ],
)
def test_devices_conflict_only_in_stated_parts(first, second, expected):
    assert devices.conflict(first, second) is expected


def test_short_names_keep_only_what_tells_devices_apart():
    full = [f"/job:w/replica:0/task:{task}/device:GPU:0" for task in (0, 1)]
    assert list(devices.short_names(full[:1]).values()) == ["GPU:0"]
    assert list(devices.short_names(full).values()) == ["task:0/GPU:0", "task:1/GPU:0"]


def test_tasks_of_different_jobs_are_not_named_as_one_task():
    full = ["/job:ps/task:0/device:CPU:0", "/job:w/task:0/device:GPU:0", "/job:w/task:1/device:GPU:0"]
    assert list(devices.short_names(full).values()) == ["ps/task:0/CPU:0", "w/task:0/GPU:0", "w/task:1/GPU:0"]


def test_a_name_with_no_host_is_the_one_device_that_it_can_be():
    bare, local, remote = "/device:CPU:1", "/job:localhost/replica:0/task:0/device:CPU:1", "/job:w/device:CPU:1"
    assert devices.short_names([bare, local]) == {bare: "CPU:1", local: "CPU:1"}
    assert list(devices.short_names([bare, local, remote]).values()) == ["CPU:1", "localhost/CPU:1", "w/CPU:1"]

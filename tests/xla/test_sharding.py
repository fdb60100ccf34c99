import pytest

import mlir_reading
from dumps import opened
from hlo_reading import named, read
from passlens.analysis.collectives import Collectives, done_of, start_of
from passlens.analysis.sharding import Shardings
from passlens.diff import compare
from passlens.diff.summary import summarize
from passlens.search.index import find

MESH = 'HloModule m, frontend_attributes={xla.sdy.meshes={mesh = #sdy.mesh<["data"=2, "model"=4]>}}\n'


def parameter(sharding, header="", entry="main"):
    module = read(f"{header}ENTRY {entry} {{ p = f32[8,6,16] parameter(0), sharding={sharding} }}")
    return module.derived(Shardings), named(module, "p")


@pytest.mark.parametrize(
    ("written", "short", "shards"),
    [
        ("{devices=[2,1,4]<=[8]}", "data × – × model", [2, 1, 4]),
        ("{devices=[2,1,4]0,1,2,3,4,5,6,7}", "data × – × model", [2, 1, 4]),
        ("{devices=[4,1,2]<=[2,4]T(1,0)}", "model × – × data", [4, 1, 2]),
        ("{devices=[8,1,1]<=[2,4]T(1,0)}", "model+data × – × –", [8, 1, 1]),
        ("{devices=[1,1,4,2]<=[2,4]T(1,0) last_tile_dim_replicate}", "– × – × model", [1, 1, 4]),
        ("{devices=[4,1,2]<=[8]}", "4 × – × 2", [4, 1, 2]),  # No whole axes give this.
        ("{devices=[2,1,1,4]<=[8] last_tile_dims={manual}}", "data × – × –, partly manual", [2, 1, 1]),
        ('{replicated metadata={op_name="manual"}}', "replicated", [1, 1, 1]),
        ("{maximal device=3}", "device 3", [1, 1, 1]),
        ("{manual}", "manual", None),
        ("{unknown shard_as 1}", "unknown", None),
        ("{mesh['a'=2,'b'=4], [{'b':(1)2, ?}, {}, {'a'}]}", "b:(1)2? × – × a", [2, 1, 2]),
        ("{mesh['manual'=2], replicated}", "replicated", [1, 1, 1]),
        ("{mesh['a'=2,'b'=4], [{'a'}, {}, {}], unreduced={'b'}}", "a × – × –, unreduced over b", [2, 1, 1]),
        ("{devices=[999999,1,999999]<=[999998000001]}", "999999 × – × 999999", [999999, 1, 999999]),
    ],
)
def test_hlo_shardings_get_the_names_of_the_mesh(written, short, shards):
    shardings, op = parameter(written, MESH)
    assert (shardings.of(op.results[0]).short, shardings.shards(op)) == (short, shards)


def test_a_partitioned_module_already_has_the_shapes_of_one_piece():
    for entry, shapes in (("main", ["f32[8×6×16]", "f32[4×2×16]"]), ("main.3_spmd", ["f32[16×24×16]", "f32[8×6×16]"])):
        shardings, op = parameter("{devices=[2,4,1]<=[8]}", entry=entry)
        assert [type.short for type in shardings.shapes(op.results[0])] == shapes


def test_each_member_of_a_tuple_has_its_own():
    module = read("""e { p = (f32[4], (f32[4], s32[])) parameter(0),
        sharding={{replicated}, {devices=[2]0,1}, /*index=2*/{maximal device=1}}  n = f32[4] negate(p#1#0) }""")
    assert module.derived(Shardings).shards(named(module, "p")) is None
    assert [one.short for one in module.derived(Shardings).all_of(named(module, "p"))] == [
        "replicated",
        "2",
        "device 1",
    ]


def test_shardy_and_mhlo_agree_and_only_a_real_change_is_marked():
    module = mlir_reading.read("""
      sdy.mesh @mesh = <["data"=2, "model"=4]>
      func.func @f(%x: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {"model"}]>})
          -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {}]>}) {
        %0 = stablehlo.tanh %x {mhlo.sharding = "{devices=[2,4]<=[8]}"} : tensor<8x8xf32>
        %1 = stablehlo.transpose %0, dims = [1, 0]
          {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"model"}, {"data"}]>]>}
          : (tensor<8x8xf32>) -> tensor<8x8xf32>
        %2 = sdy.sharding_constraint %1 <@mesh, [{"data", ?}, {?}]> : tensor<8x8xf32>
        %3 = sdy.reshard %1 <@mesh, [{}, {}]> : tensor<8x8xf32>
        return %3 : tensor<8x8xf32>
      }""")
    shardings = module.derived(Shardings)
    shorts = [shardings.of(op.results[0]).short for op in module.functions["f"].roots[:-1]]
    assert shorts == ["data × model", "model × data", "data? × ?", "replicated"]
    assert [op.name for op in find(module, "is:resharding")] == ["sdy.reshard", "func.return"]
    assert len(find(module, "sharding:model")) == 3


def test_a_tensorflow_sharding_is_an_encoded_proto():
    text = r"""node { name: "s" op: "XlaSharding"
      attr { key: "_XlaSharding" value { s: "\010\003\032\003\001\002\002\"\004\000\002\001\0030\001" } } }"""
    module = opened(text).module(0)
    assert module.derived(Shardings).shards(module.operations[0]) == [1, 2]
    module = mlir_reading.read('%0 = "tf.XlaSharding"(%x) {sharding = ""} : (tensor<4xf32>) -> tensor<4xf32>')
    assert module.derived(Shardings).shards(mlir_reading.find(module, "tf.XlaSharding")) == [1]


def test_a_diff_groups_shardings_by_old_and_new():
    def program(*shardings):
        ops = "\n".join(f"n{at} = f32[8,8] op{at}(p), sharding={one}" for at, one in enumerate(shardings))
        return read(f"{MESH}ENTRY e {{ p = f32[8,8] parameter(0)\n{ops} }}")

    rows, both = "{devices=[2,1,4]<=[8] last_tile_dim_replicate}", "{devices=[2,4]<=[8]}"
    lines = summarize(compare(program(rows, rows, both), program(both, both, "{replicated}")))
    changes = sorted(line.text[line.text.index("data") :] for line in lines)
    assert [change.partition(" on ")[0] for change in changes] == [
        "data × model → replicated",
        "data × – → data × model",
    ]


@pytest.mark.parametrize(
    ("groups", "among"),
    [
        ("{{0,1,2,3},{4,5,6,7}}", "model (4 devices)"),
        ("[4,2]<=[2,4]T(1,0)", "data (2 devices)"),
        ("mesh['axis_0'=2,'axis_1'=1,'axis_2'=4] {'axis_2'}", "model (4 devices)"),
        ("mesh['axis_0'=4,'axis_1'=2], device_ids=([2,4]T(1,0)) {'axis_1'}", "data (2 devices)"),
        ("[1,8]<=[8]", "data+model (8 devices)"),
        ("[4,2]<=[8]", "{0,1} {2,3} {4,5} {6,7}"),
        ("[32,16]<=[512]", "32 groups of 16 devices"),
        ("{}", "all devices"),
    ],
)
def test_groups_are_named_by_their_mesh_axis(groups, among):
    module = read(f"{MESH}e {{ p = f32[4] parameter(0) r = f32[16] all-gather(p), replica_groups={groups} }}")
    (found,) = module.derived(Collectives).all
    assert (found.exchange.kind, found.exchange.among, found.bytes) == ("all-gather", among, 64)


def test_a_collective_knows_its_loops_and_a_start_counts_once():
    module = read("""
      inner { p = f32[4] parameter(0)
        start = (f32[4], f32[2]) reduce-scatter-start(p)
        update = (f32[4], f32[2]) reduce-scatter-update(start)
        done = f32[2] reduce-scatter-done(update) }
      body { q = f32[4] parameter(0) c = f32[4] call(q), to_apply=inner d = f32[4] call(c), to_apply=inner }
      test { r = f32[4] parameter(0) any = pred[] all-reduce(r) }
      other { s = f32[4] parameter(0) shift = f32[4] collective-permute(s), source_target_pairs={{0,1},{1,0}} }
      e { x = f32[4] parameter(0)
        w = f32[4] while(x), condition=test, body=body, backend_config={"known_trip_count":{"n":"5"}}
        v = f32[4] while(w), condition=never, body=other }""")
    rows = [
        (one.exchange.kind, one.exchange.among, one.bytes, [loop.label for loop in one.loops], one.runs)
        for one in module.derived(Collectives).all
    ]
    assert rows == [
        ("reduce-scatter", "all devices", 8, ["w"], 10),
        ("all-reduce", "all devices", 1, ["w"], 6),
        ("collective-permute", "0→1 1→0", 16, ["v"], None),
    ]
    assert done_of(module, named(module, "start")) is named(module, "done")
    assert start_of(named(module, "done")) is named(module, "start")


def test_the_collectives_of_stablehlo_and_shardy():
    module = mlir_reading.read("""
      sdy.mesh @mesh = <["data"=2, "model"=2]>
      func.func @f(%x: tensor<8x8xf32>) {
        %0 = "stablehlo.all_gather"(%x) {replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>}
          : (tensor<8x8xf32>) -> tensor<16x8xf32>
        %1 = sdy.all_gather [{}, {"model"}] %x out_sharding=<@mesh, [{"data"}, {}]> : tensor<8x8xf32>
        %2 = sdy.all_reduce {"data"} %x out_sharding=<@mesh, [{}, {}]> : tensor<8x8xf32>
        return
      }""")
    assert [(one.exchange.kind, one.exchange.among, one.bytes) for one in module.derived(Collectives).all] == [
        ("all-gather", "data (2 devices)", 512),
        ("all-gather", "model (2 devices)", 128),
        ("all-reduce", "data (2 devices)", 256),
    ]

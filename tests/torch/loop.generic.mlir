"builtin.module"() ({
  "func.func"() <{function_type = (!torch.vtensor<[2,?],f32>, !torch.int, !torch.bool) -> !torch.vtensor<[2,?],f32>, sym_name = "f"}> ({
  ^bb0(%arg0: !torch.vtensor<[2,?],f32>, %arg1: !torch.int, %arg2: !torch.bool):
    %0 = "torch.constant.bool"() <{value = true}> : () -> !torch.bool
    %1 = "torch.constant.float"() <{value = 1.500000e+00 : f64}> : () -> !torch.float
    %2 = "torch.constant.int"() <{value = -1 : i64}> : () -> !torch.int
    %3 = "torch.constant.none"() : () -> !torch.none
    %4 = "torch.constant.str"() <{value = "none"}> : () -> !torch.str
    %5 = "torch.vtensor.literal"() <{value = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>}> : () -> !torch.vtensor<[2],f32>
    %6 = "torch.prim.ListConstruct"(%2, %arg1) : (!torch.int, !torch.int) -> !torch.list<int>
    %7 = "torch.prim.Loop"(%arg1, %0, %arg0) ({
    ^bb0(%arg3: !torch.int, %arg4: !torch.vtensor<[2,?],f32>):
      %8 = "torch.prim.If"(%arg2) ({
        %10 = "torch.aten.tanh"(%arg4) : (!torch.vtensor<[2,?],f32>) -> !torch.vtensor<[2,?],f32>
        "torch.prim.If.yield"(%10) : (!torch.vtensor<[2,?],f32>) -> ()
      }, {
        %9 = "torch.aten.mul.Scalar"(%arg4, %1) : (!torch.vtensor<[2,?],f32>, !torch.float) -> !torch.vtensor<[2,?],f32>
        "torch.prim.If.yield"(%9) : (!torch.vtensor<[2,?],f32>) -> ()
      }) : (!torch.bool) -> !torch.vtensor<[2,?],f32>
      "torch.prim.Loop.condition"(%0, %8) : (!torch.bool, !torch.vtensor<[2,?],f32>) -> ()
    }) : (!torch.int, !torch.bool, !torch.vtensor<[2,?],f32>) -> !torch.vtensor<[2,?],f32>
    "func.return"(%7) : (!torch.vtensor<[2,?],f32>) -> ()
  }) : () -> ()
}) : () -> ()


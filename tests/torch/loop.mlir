module {
  func.func @f(%arg0: !torch.vtensor<[2,?],f32>, %arg1: !torch.int, %arg2: !torch.bool) -> !torch.vtensor<[2,?],f32> {
    %true = torch.constant.bool true
    %float1.500000e00 = torch.constant.float 1.500000e+00
    %int-1 = torch.constant.int -1
    %none = torch.constant.none
    %str = torch.constant.str "none"
    %0 = torch.vtensor.literal(dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>) : !torch.vtensor<[2],f32>
    %1 = torch.prim.ListConstruct %int-1, %arg1 : (!torch.int, !torch.int) -> !torch.list<int>
    %2 = torch.prim.Loop %arg1, %true, init(%arg0) {
    ^bb0(%arg3: !torch.int, %arg4: !torch.vtensor<[2,?],f32>):
      %3 = torch.prim.If %arg2 -> (!torch.vtensor<[2,?],f32>) {
        %4 = torch.aten.tanh %arg4 : !torch.vtensor<[2,?],f32> -> !torch.vtensor<[2,?],f32>
        torch.prim.If.yield %4 : !torch.vtensor<[2,?],f32>
      } else {
        %4 = torch.aten.mul.Scalar %arg4, %float1.500000e00 : !torch.vtensor<[2,?],f32>, !torch.float -> !torch.vtensor<[2,?],f32>
        torch.prim.If.yield %4 : !torch.vtensor<[2,?],f32>
      }
      torch.prim.Loop.condition %true, iter(%3 : !torch.vtensor<[2,?],f32>)
    } : (!torch.int, !torch.bool, !torch.vtensor<[2,?],f32>) -> !torch.vtensor<[2,?],f32>
    return %2 : !torch.vtensor<[2,?],f32>
  }
}


module {
  func.func @tf2onnx(%arg0: !torch.vtensor<[2,4],f32>) -> !torch.vtensor<[2,4],f32> attributes {torch.onnx_meta.ir_version = 8 : si64, torch.onnx_meta.opset_version = 15 : si64, torch.onnx_meta.opset_versions = {ai.onnx.ml = 2 : si64}, torch.onnx_meta.producer_name = "tf2onnx", torch.onnx_meta.producer_version = "1.17.0 None"} {
    %0 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<_while_cond_875_while_Less_y_0> : tensor<f32>} : () -> !torch.vtensor<[],f32> 
    %1 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<const_fold_opt__50> : tensor<f32>} : () -> !torch.vtensor<[],f32> 
    %2 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<_Const_0> : tensor<si32>} : () -> !torch.vtensor<[],si32> 
    %none = torch.constant.none
    %3 = torch.operator "onnx.ReduceMax"(%arg0) {torch.onnx.axes = [0 : si64, 1 : si64], torch.onnx.keepdims = 0 : si64} : (!torch.vtensor<[2,4],f32>) -> !torch.vtensor<[],f32> 
    %4 = torch.operator "onnx.Mul"(%3, %1) : (!torch.vtensor<[],f32>, !torch.vtensor<[],f32>) -> !torch.vtensor<[],f32> 
    %5 = torch.operator "onnx.Less"(%4, %0) : (!torch.vtensor<[],f32>, !torch.vtensor<[],f32>) -> !torch.vtensor<[],i1> 
    %6:2 = torch.operator "onnx.Loop"(%none, %5, %2, %arg0) : (!torch.none, !torch.vtensor<[],i1>, !torch.vtensor<[],si32>, !torch.vtensor<[2,4],f32>) -> (!torch.vtensor<[],si32>, !torch.vtensor<[2,4],f32>) {
    ^bb0(%arg1: !torch.vtensor<[],si64>, %arg2: !torch.vtensor<[],i1>, %arg3: !torch.vtensor<[],si32>, %arg4: !torch.vtensor<[2,4],f32>):
      %7 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<_while_add_y_0> : tensor<si32>} : () -> !torch.vtensor<[],si32> 
      %8 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<_while_Greater_y_0> : tensor<f32>} : () -> !torch.vtensor<[],f32> 
      %9 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<const_fold_opt__49> : tensor<2xsi64>} : () -> !torch.vtensor<[2],si64> 
      %10 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<_cond___while_Less_y_0> : tensor<f32>} : () -> !torch.vtensor<[],f32> 
      %none_0 = torch.constant.none
      %11 = torch.operator "onnx.Add"(%arg3, %7) : (!torch.vtensor<[],si32>, !torch.vtensor<[],si32>) -> !torch.vtensor<[],si32> 
      %12 = torch.operator "onnx.ReduceSum"(%arg4, %9) {torch.onnx.keepdims = 0 : si64, torch.onnx.noop_with_empty_axes = 1 : si64} : (!torch.vtensor<[2,4],f32>, !torch.vtensor<[2],si64>) -> !torch.vtensor<[],f32> 
      %13 = torch.operator "onnx.Greater"(%12, %8) : (!torch.vtensor<[],f32>, !torch.vtensor<[],f32>) -> !torch.vtensor<[],i1> 
      %14 = torch.operator "onnx.If"(%13) : (!torch.vtensor<[],i1>) -> !torch.vtensor<[2,4],f32> {
        %19 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<_while_cond_false_903_while_cond_mul_y_0> : tensor<f32>} : () -> !torch.vtensor<[],f32> 
        %20 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<_while_cond_false_903_while_cond_add_y_0> : tensor<f32>} : () -> !torch.vtensor<[],f32> 
        %none_1 = torch.constant.none
        %21 = torch.operator "onnx.Mul"(%arg4, %19) : (!torch.vtensor<[2,4],f32>, !torch.vtensor<[],f32>) -> !torch.vtensor<[2,4],f32> 
        %22 = torch.operator "onnx.Add"(%21, %20) : (!torch.vtensor<[2,4],f32>, !torch.vtensor<[],f32>) -> !torch.vtensor<[2,4],f32> 
        torch.operator_terminator %22 : !torch.vtensor<[2,4],f32>
      }, {
        %none_1 = torch.constant.none
        %19 = torch.operator "onnx.Tanh"(%arg4) : (!torch.vtensor<[2,4],f32>) -> !torch.vtensor<[2,4],f32> 
        torch.operator_terminator %19 : !torch.vtensor<[2,4],f32>
      }
      %15 = torch.operator "onnx.ReduceMax"(%14) {torch.onnx.axes = [0 : si64, 1 : si64], torch.onnx.keepdims = 0 : si64} : (!torch.vtensor<[2,4],f32>) -> !torch.vtensor<[],f32> 
      %16 = torch.operator "onnx.Cast"(%11) {torch.onnx.to = 1 : si64} : (!torch.vtensor<[],si32>) -> !torch.vtensor<[],f32> 
      %17 = torch.operator "onnx.Mul"(%15, %16) : (!torch.vtensor<[],f32>, !torch.vtensor<[],f32>) -> !torch.vtensor<[],f32> 
      %18 = torch.operator "onnx.Less"(%17, %10) : (!torch.vtensor<[],f32>, !torch.vtensor<[],f32>) -> !torch.vtensor<[],i1> 
      torch.operator_terminator %18, %11, %14 : !torch.vtensor<[],i1>, !torch.vtensor<[],si32>, !torch.vtensor<[2,4],f32>
    }
    return %6#1 : !torch.vtensor<[2,4],f32>
  }
}


module {
  func.func @net(%arg0: !torch.vtensor<[1,3,8,8],f32>, %arg1: !torch.vtensor<[],si64>) -> (!torch.vtensor<[1,6],f32>, !torch.vtensor<[?,1,6],f32>) attributes {torch.onnx_meta.ir_version = 9 : si64, torch.onnx_meta.opset_version = 17 : si64, torch.onnx_meta.producer_name = "", torch.onnx_meta.producer_version = ""} {
    %0 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<W> : tensor<4x3x3x3xf32>} : () -> !torch.vtensor<[4,3,3,3],f32> 
    %1 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<g> : tensor<4xf32>} : () -> !torch.vtensor<[4],f32> 
    %2 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<b> : tensor<4xf32>} : () -> !torch.vtensor<[4],f32> 
    %3 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<m> : tensor<4xf32>} : () -> !torch.vtensor<[4],f32> 
    %4 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<v> : tensor<4xf32>} : () -> !torch.vtensor<[4],f32> 
    %5 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<D> : tensor<4x6xf32>} : () -> !torch.vtensor<[4,6],f32> 
    %6 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<db> : tensor<6xf32>} : () -> !torch.vtensor<[6],f32> 
    %7 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<R> : tensor<6x6xf32>} : () -> !torch.vtensor<[6,6],f32> 
    %8 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<rb> : tensor<6xf32>} : () -> !torch.vtensor<[6],f32> 
    %9 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<zero> : tensor<f32>} : () -> !torch.vtensor<[],f32> 
    %10 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<six> : tensor<f32>} : () -> !torch.vtensor<[],f32> 
    %11 = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<pads> : tensor<8xsi64>} : () -> !torch.vtensor<[8],si64> 
    %none = torch.constant.none
    %12 = torch.operator "onnx.Pad"(%arg0, %11) : (!torch.vtensor<[1,3,8,8],f32>, !torch.vtensor<[8],si64>) -> !torch.vtensor<[1,3,10,10],f32> 
    %13 = torch.operator "onnx.Conv"(%12, %0) : (!torch.vtensor<[1,3,10,10],f32>, !torch.vtensor<[4,3,3,3],f32>) -> !torch.vtensor<[1,4,8,8],f32> 
    %14 = torch.operator "onnx.BatchNormalization"(%13, %1, %2, %3, %4) : (!torch.vtensor<[1,4,8,8],f32>, !torch.vtensor<[4],f32>, !torch.vtensor<[4],f32>, !torch.vtensor<[4],f32>, !torch.vtensor<[4],f32>) -> !torch.vtensor<[1,4,8,8],f32> 
    %15 = torch.operator "onnx.Clip"(%14, %9, %10) : (!torch.vtensor<[1,4,8,8],f32>, !torch.vtensor<[],f32>, !torch.vtensor<[],f32>) -> !torch.vtensor<[1,4,8,8],f32> 
    %16 = torch.operator "onnx.Dropout"(%15) : (!torch.vtensor<[1,4,8,8],f32>) -> !torch.vtensor<[1,4,8,8],f32> 
    %17 = torch.operator "onnx.GlobalAveragePool"(%16) : (!torch.vtensor<[1,4,8,8],f32>) -> !torch.vtensor<[1,4,1,1],f32> 
    %18 = torch.operator "onnx.Flatten"(%17) : (!torch.vtensor<[1,4,1,1],f32>) -> !torch.vtensor<[1,4],f32> 
    %19 = torch.operator "onnx.MatMul"(%18, %5) : (!torch.vtensor<[1,4],f32>, !torch.vtensor<[4,6],f32>) -> !torch.vtensor<[1,6],f32> 
    %20 = torch.operator "onnx.Add"(%19, %6) : (!torch.vtensor<[1,6],f32>, !torch.vtensor<[6],f32>) -> !torch.vtensor<[1,6],f32> 
    %21 = torch.operator "onnx.Tanh"(%20) : (!torch.vtensor<[1,6],f32>) -> !torch.vtensor<[1,6],f32> 
    %22:2 = torch.operator "onnx.Loop"(%arg1, %none, %21) : (!torch.vtensor<[],si64>, !torch.none, !torch.vtensor<[1,6],f32>) -> (!torch.vtensor<[1,6],f32>, !torch.vtensor<[?,1,6],f32>) {
    ^bb0(%arg2: !torch.vtensor<[],si64>, %arg3: !torch.vtensor<[],i1>, %arg4: !torch.vtensor<[1,6],f32>):
      %none_0 = torch.constant.none
      %23 = torch.operator "onnx.MatMul"(%arg4, %7) : (!torch.vtensor<[1,6],f32>, !torch.vtensor<[6,6],f32>) -> !torch.vtensor<[1,6],f32> 
      %24 = torch.operator "onnx.Add"(%23, %8) : (!torch.vtensor<[1,6],f32>, !torch.vtensor<[6],f32>) -> !torch.vtensor<[1,6],f32> 
      %25 = torch.operator "onnx.ReduceSum"(%24) {torch.onnx.keepdims = 0 : si64} : (!torch.vtensor<[1,6],f32>) -> !torch.vtensor<[],f32> 
      %26 = torch.operator "onnx.Greater"(%25, %9) : (!torch.vtensor<[],f32>, !torch.vtensor<[],f32>) -> !torch.vtensor<[],i1> 
      %27 = torch.operator "onnx.If"(%26) : (!torch.vtensor<[],i1>) -> !torch.vtensor<[1,6],f32> {
        %none_1 = torch.constant.none
        %30 = torch.operator "onnx.Neg"(%24) : (!torch.vtensor<[1,6],f32>) -> !torch.vtensor<[1,6],f32> 
        torch.operator_terminator %30 : !torch.vtensor<[1,6],f32>
      }, {
        %none_1 = torch.constant.none
        %30 = torch.operator "onnx.Relu"(%24) : (!torch.vtensor<[1,6],f32>) -> !torch.vtensor<[1,6],f32> 
        torch.operator_terminator %30 : !torch.vtensor<[1,6],f32>
      }
      %28 = torch.operator "onnx.Identity"(%arg3) : (!torch.vtensor<[],i1>) -> !torch.vtensor<[],i1> 
      %29 = torch.operator "onnx.Identity"(%27) : (!torch.vtensor<[1,6],f32>) -> !torch.vtensor<[1,6],f32> 
      torch.operator_terminator %28, %27, %29 : !torch.vtensor<[],i1>, !torch.vtensor<[1,6],f32>, !torch.vtensor<[1,6],f32>
    }
    return %22#0, %22#1 : !torch.vtensor<[1,6],f32>, !torch.vtensor<[?,1,6],f32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      W: "0x0800000078CCE13F68E1CC3E938E7A3FCB6A0F40240CEF3FE22E7ABFFF38733F62FD1ABE6864D3BDF839D23E2880133EA225BA3F5ED3423FC030F93D0B42E33E5DD7AA3EFC3DBF3F021552BE694AA03E05A65ABF2F6423C08C53273FB14B5D3F87FE3DBFA9431140A828BABF486D3B3D20AD3FBE1C32C43FF313BC3F8AAA1E3E859EC13EED4563BFBD8AFDBF8B21B2BEF219203E2A7A9D3F95E7993FB34FC6BE6DC79ABEFC3686BF26C3B5BF1067DABF02B3F93F917802BF464BE0BE995BA0BF9C09473F3494CEBF97D859BE4C3D65BF1618C63E20C402BFF51E97BF6BDEE6BC514EDB3E2E3A883D99DD9A3EEF6222BF36B9B9BE5E262CBF5A17B8BE5B2A50BFD4F6DCBF33AF353E3BB6CDBE57AAD0BFCCF1EC3EB54468BFB2C4543DAEA53A3F1914043EE2D7913FC60E9EBFB9FFCD3EB74F2FBF90EC5EBF7E2F14BFD0839FBEA10D663DA12395BF919C663F4F6BEE3EA2A3C4BF0C7FBE3F7FACF23F40E2963F373E38BE6C0E89BF46F8863F356DCEBE14799C3F0946553E04057A3FA875B63EFBE1343F47082C3C6897E43F3EF5013E8DD1CD3E150BF13F5E83ACBF419FA2BF622A783FE82896BF94C8F83FDEC5D3BE33593FBF",
      g: "0x08000000F722F63F8281BD3F2C0CEF3F8BF2673F",
      b: "0x0800000049795CBF027DF43FBD3789BEC86D4D3F",
      m: "0x080000001B7F723FF7BA1EBE4E341D3FBD156C3F",
      v: "0x080000000000803F0000803F0000803F0000803F",
      D: "0x08000000D9BAC03E2AB98CBFADB2983E03C7A93F33CF31BFCC3919BE72CCDEBEADB4EC3F821B2C3FD69ED03E381945BF3C0C0A3F11A12CBFC260023DCFC622BFBB2A2D3F759B133F454C55BE64C1CA3E71E98BBF87E1BEBFF3F7E03E75AC2A3E6C91223F",
      db: "0x080000007285184068C9713FB8AE69BF64FA8E3FA76FA8BFD154ECBE",
      R: "0x0800000041C28BBDD04EDB3F41A83EBF7A9153BF7AA1C9BDB7D929BF9B35903F323B8ABF41E092BFF329E0BE1CFEFEBEE8FAF63F3E0D733F114EB33D12DB9CBF2C28583F0E0780BF0FBBC5BF5C11983F4D46A23E67BD6B3F4530A33E40595B3F9DA926BF126284BFFA7C2E3F41AC4DBF568630BF8E3BE9BE74308F3CB13EB5BE67FEAFBF2DC424BF3D4C0EC02B0F203F3A10CDBF",
      rb: "0x080000006F5C8DBF0DAB553D00543DBF8181C53F567CA5BFE4BA883E",
      zero: "0x0800000000000000",
      six: "0x080000000000C040",
      pads: "0x0800000000000000000000000000000000000000010000000000000001000000000000000000000000000000000000000000000001000000000000000100000000000000"
    }
  }
#-}


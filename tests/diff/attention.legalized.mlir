func.func @main(%arg0: tensor<1x6x4xf32>) -> (tensor<6x4xf32>, tensor<6x4xf32>) {
  %0 = "tfl.no_value"() <{value}> : () -> none
  %cst = arith.constant dense<[[[[0.345584184, 0.90535587, 0.364572406, -0.736454069], [0.0397221074, 0.00814218074, -2.71116257, 2.136430e-01], [-0.377605021, -0.514006376, -1.22735202, -0.0982699692]]], [[[0.821618139, 0.446374565, 0.294132501, -0.162909955], [-0.292456746, -0.275602907, -1.88901329, 0.217321932], [2.04277158, -1.64807522, -0.683226644, 0.0954830273]]], [[[0.330437064, -0.536953211, 0.028422242, -0.482119322], [-0.781908452, 1.29406381, -0.174772099, 2.11783886], [6.467030e-01, 0.167464748, -0.0720436797, 0.0355862379]]], [[[-1.30315721, 0.581118107, 5.467130e-01, 0.598846197], [-0.257192254, 1.00672436, -0.422190398, -1.11202073], [0.663063347, 0.109014086, -0.94475162, -0.506291687]]]]> : tensor<4x1x3x4xf32>
  %cst_0 = arith.constant dense<0.000000e+00> : tensor<4xf32>
  %cst_1 = arith.constant dense<[[0.914467215, 0.0541022792, 0.199584529, -1.64878738], [-0.0200634543, 0.272791326, -0.466749609, 0.254388124], [-1.2487489, -0.982188105, 0.235505611, 1.22464693], [-0.313899457, -1.107373, 0.759519517, -0.297526836]]> : tensor<4x4xf32>
  %cst_2 = arith.constant dense<[0.593748093, 0.891166925, 0.320848316, -0.818230211]> : tensor<4xf32>
  %cst_3 = arith.constant dense<-1> : tensor<i32>
  %cst_4 = arith.constant dense<6.000000e+00> : tensor<f32>
  %cst_5 = arith.constant dense<2.000000e+00> : tensor<f32>
  %cst_6 = arith.constant dense<5.000000e-01> : tensor<f32>
  %cst_7 = arith.constant dense<[6, 4]> : tensor<2xi32>
  %cst_8 = arith.constant dense<[-0.810814559, 0.752243816, 0.253446519, 0.895883083]> : tensor<4xf32>
  %cst_9 = arith.constant dense<1.000000e-03> : tensor<f32>
  %cst_10 = arith.constant dense<-3> : tensor<i32>
  %cst_11 = arith.constant dense<[0.73165226, -0.501440048, 0.879160643, -1.07178736]> : tensor<4xf32>
  %1 = "tfl.expand_dims"(%arg0, %cst_10) : (tensor<1x6x4xf32>, tensor<i32>) -> tensor<1x1x6x4xf32>
  %2 = "tfl.conv_2d"(%1, %cst, %cst_0) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "SAME", stride_h = 1 : i32, stride_w = 1 : i32}> : (tensor<1x1x6x4xf32>, tensor<4x1x3x4xf32>, tensor<4xf32>) -> tensor<1x1x6x4xf32>
  %3 = "tfl.squeeze"(%2) <{squeeze_dims = [-3]}> : (tensor<1x1x6x4xf32>) -> tensor<1x6x4xf32>
  %4 = tfl.sub(%3, %cst_2) <{fused_activation_function = "NONE"}> : (tensor<1x6x4xf32>, tensor<4xf32>) -> tensor<1x6x4xf32>
  %5 = tfl.mul(%4, %cst_11) <{fused_activation_function = "NONE"}> : (tensor<1x6x4xf32>, tensor<4xf32>) -> tensor<1x6x4xf32>
  %6 = tfl.add(%5, %cst_8) <{fused_activation_function = "NONE"}> : (tensor<1x6x4xf32>, tensor<4xf32>) -> tensor<1x6x4xf32>
  %7 = "tfl.leaky_relu"(%6) <{alpha = 2.000000e-01 : f32}> : (tensor<1x6x4xf32>) -> tensor<1x6x4xf32>
  %8 = "tfl.mean"(%7, %cst_3) <{keep_dims = true}> : (tensor<1x6x4xf32>, tensor<i32>) -> tensor<1x6x1xf32>
  %9 = tfl.squared_difference(%7, %8) : (tensor<1x6x4xf32>, tensor<1x6x1xf32>) -> tensor<1x6x4xf32>
  %10 = "tfl.mean"(%9, %cst_3) <{keep_dims = true}> : (tensor<1x6x4xf32>, tensor<i32>) -> tensor<1x6x1xf32>
  %11 = tfl.add(%10, %cst_9) <{fused_activation_function = "NONE"}> : (tensor<1x6x1xf32>, tensor<f32>) -> tensor<1x6x1xf32>
  %12 = tfl.sub(%7, %8) <{fused_activation_function = "NONE"}> : (tensor<1x6x4xf32>, tensor<1x6x1xf32>) -> tensor<1x6x4xf32>
  %13 = "tfl.rsqrt"(%11) : (tensor<1x6x1xf32>) -> tensor<1x6x1xf32>
  %14 = tfl.mul(%12, %13) <{fused_activation_function = "NONE"}> : (tensor<1x6x4xf32>, tensor<1x6x1xf32>) -> tensor<1x6x4xf32>
  %15 = "tfl.batch_matmul"(%14, %14) <{adj_x = false, adj_y = true}> : (tensor<1x6x4xf32>, tensor<1x6x4xf32>) -> tensor<1x6x6xf32>
  %16 = tfl.mul(%15, %cst_6) <{fused_activation_function = "NONE"}> : (tensor<1x6x6xf32>, tensor<f32>) -> tensor<1x6x6xf32>
  %17 = "tfl.softmax"(%16) <{beta = 1.000000e+00 : f32}> : (tensor<1x6x6xf32>) -> tensor<1x6x6xf32>
  %18 = "tfl.batch_matmul"(%17, %14) <{adj_x = false, adj_y = false}> : (tensor<1x6x6xf32>, tensor<1x6x4xf32>) -> tensor<1x6x4xf32>
  %19 = "tfl.reshape"(%18, %cst_7) : (tensor<1x6x4xf32>, tensor<2xi32>) -> tensor<6x4xf32>
  %20 = "tfl.fully_connected"(%19, %cst_1, %0) <{fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"}> : (tensor<6x4xf32>, tensor<4x4xf32>, none) -> tensor<6x4xf32>
  %21 = tfl.add(%20, %cst_2) <{fused_activation_function = "NONE"}> : (tensor<6x4xf32>, tensor<4xf32>) -> tensor<6x4xf32>
  %22 = "tfl.relu"(%21) : (tensor<6x4xf32>) -> tensor<6x4xf32>
  %23 = "tfl.minimum"(%22, %cst_4) : (tensor<6x4xf32>, tensor<f32>) -> tensor<6x4xf32>
  %24 = tfl.pow(%23, %cst_5) : (tensor<6x4xf32>, tensor<f32>) -> tensor<6x4xf32>
  %25 = tfl.pow(%23, %cst_6) : (tensor<6x4xf32>, tensor<f32>) -> tensor<6x4xf32>
  %26 = tfl.add %24, %25 {fused_activation_function = "NONE"} : tensor<6x4xf32>
  %27 = "tfl.logistic"(%23) : (tensor<6x4xf32>) -> tensor<6x4xf32>
  %28 = tfl.mul %23, %27 {fused_activation_function = "NONE"} : tensor<6x4xf32>
  return %28, %26 : tensor<6x4xf32>, tensor<6x4xf32>
}

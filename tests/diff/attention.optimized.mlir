func.func @main(%arg0: tensor<1x6x4xf32>) -> (tensor<6x4xf32>, tensor<6x4xf32>) {
  %cst = arith.constant dense<[-1.24523163, 1.19911063, -0.0286307037, 0.0189142823]> : tensor<4xf32>
  %cst_0 = arith.constant dense<[[[[0.252847463, 0.662405669, 0.266740233, -0.538828313], [0.0290627703, 0.0059572449, -1.98362827, 0.156312376], [-0.276275575, -0.376073927, -0.897994875, -0.0718994438]]], [[[-0.411992252, -0.223830089, -0.147489816, 0.0816895738], [0.146649525, 0.138198331, 0.947226941, -0.10897392], [-1.02432752, 0.826410889, 0.342597216, -0.0478790142]]], [[[0.290507257, -0.472068131, 0.0249877162, -0.423860341], [-0.68742311, 1.137690e+00, -0.153652757, 1.8619206], [0.568555832, 0.14722842, -0.0633379668, 0.0312860198]]], [[[1.39670742, -0.62283504, -0.58596009, -0.641835809], [0.275655419, -1.07899439, 0.452498317, 1.19184971], [-0.710662901, -0.116839923, 1.01257288, 0.54263705]]]]> : tensor<4x1x3x4xf32>
  %cst_1 = arith.constant dense<[1, 6, 4]> : tensor<3xi32>
  %cst_2 = arith.constant dense<[[0.914467215, 0.0541022792, 0.199584529, -1.64878738], [-0.0200634543, 0.272791326, -0.466749609, 0.254388124], [-1.2487489, -0.982188105, 0.235505611, 1.22464693], [-0.313899457, -1.107373, 0.759519517, -0.297526836]]> : tensor<4x4xf32>
  %cst_3 = arith.constant dense<[0.593748093, 0.891166925, 0.320848316, -0.818230211]> : tensor<4xf32>
  %cst_4 = arith.constant dense<-1> : tensor<i32>
  %cst_5 = arith.constant dense<5.000000e-01> : tensor<f32>
  %cst_6 = arith.constant dense<1.000000e-03> : tensor<f32>
  %cst_7 = arith.constant dense<[1, 1, 6, 4]> : tensor<4xi32>
  %0 = "tfl.reshape"(%arg0, %cst_7) : (tensor<1x6x4xf32>, tensor<4xi32>) -> tensor<1x1x6x4xf32>
  %1 = "tfl.conv_2d"(%0, %cst_0, %cst) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "SAME", stride_h = 1 : i32, stride_w = 1 : i32}> : (tensor<1x1x6x4xf32>, tensor<4x1x3x4xf32>, tensor<4xf32>) -> tensor<1x1x6x4xf32>
  %2 = "tfl.reshape"(%1, %cst_1) : (tensor<1x1x6x4xf32>, tensor<3xi32>) -> tensor<1x6x4xf32>
  %3 = "tfl.leaky_relu"(%2) <{alpha = 2.000000e-01 : f32}> : (tensor<1x6x4xf32>) -> tensor<1x6x4xf32>
  %4 = "tfl.mean"(%3, %cst_4) <{keep_dims = true}> : (tensor<1x6x4xf32>, tensor<i32>) -> tensor<1x6x1xf32>
  %5 = tfl.squared_difference(%3, %4) : (tensor<1x6x4xf32>, tensor<1x6x1xf32>) -> tensor<1x6x4xf32>
  %6 = "tfl.mean"(%5, %cst_4) <{keep_dims = true}> : (tensor<1x6x4xf32>, tensor<i32>) -> tensor<1x6x1xf32>
  %7 = tfl.add(%6, %cst_6) <{fused_activation_function = "NONE"}> : (tensor<1x6x1xf32>, tensor<f32>) -> tensor<1x6x1xf32>
  %8 = tfl.sub(%3, %4) <{fused_activation_function = "NONE"}> : (tensor<1x6x4xf32>, tensor<1x6x1xf32>) -> tensor<1x6x4xf32>
  %9 = "tfl.rsqrt"(%7) : (tensor<1x6x1xf32>) -> tensor<1x6x1xf32>
  %10 = tfl.mul(%8, %9) <{fused_activation_function = "NONE"}> : (tensor<1x6x4xf32>, tensor<1x6x1xf32>) -> tensor<1x6x4xf32>
  %11 = "tfl.batch_matmul"(%10, %10) <{adj_x = false, adj_y = true}> : (tensor<1x6x4xf32>, tensor<1x6x4xf32>) -> tensor<1x6x6xf32>
  %12 = tfl.mul(%11, %cst_5) <{fused_activation_function = "NONE"}> : (tensor<1x6x6xf32>, tensor<f32>) -> tensor<1x6x6xf32>
  %13 = "tfl.softmax"(%12) <{beta = 1.000000e+00 : f32}> : (tensor<1x6x6xf32>) -> tensor<1x6x6xf32>
  %14 = "tfl.batch_matmul"(%13, %10) <{adj_x = false, adj_y = false}> : (tensor<1x6x6xf32>, tensor<1x6x4xf32>) -> tensor<1x6x4xf32>
  %15 = "tfl.fully_connected"(%14, %cst_2, %cst_3) <{fused_activation_function = "RELU6", keep_num_dims = false, weights_format = "DEFAULT"}> : (tensor<1x6x4xf32>, tensor<4x4xf32>, tensor<4xf32>) -> tensor<6x4xf32>
  %16 = tfl.mul %15, %15 {fused_activation_function = "NONE"} : tensor<6x4xf32>
  %17 = "tfl.sqrt"(%15) : (tensor<6x4xf32>) -> tensor<6x4xf32>
  %18 = tfl.add %16, %17 {fused_activation_function = "NONE"} : tensor<6x4xf32>
  %19 = "tfl.logistic"(%15) : (tensor<6x4xf32>) -> tensor<6x4xf32>
  %20 = tfl.mul %15, %19 {fused_activation_function = "NONE"} : tensor<6x4xf32>
  return %20, %18 : tensor<6x4xf32>, tensor<6x4xf32>
}

#loc2 = "x"
#loc3 = p.mlir:1:42
#loc9 = k.py:4:4
#loc13 = p.mlir:8:14
#loc22 = "zz"(#loc9)
module {
  func.func @f(%arg0: tensor<4xf32> "x", %arg1: index p.mlir:1:42) -> tensor<4xf32> {
    %c1 = arith.constant 1 : index [unknown]
    %0 = arith.addf %arg0, %arg0 : tensor<4xf32> #loc20
 at #loc26
    %1 = "t.x"(%0) ({
    ^bb0(%arg2: i32 "zz"(#loc9)):
      "t.y"() : () -> () [#loc10, #loc11]
    }) : (tensor<4xf32>) -> tensor<4xf32> "name"
    affine.for %arg2 p.mlir:8:14 = 0 to 4 {
      "t.y"() : () -> () "n"(#loc24)
      "t.y"() : () -> () "n"(#loc25)
    } p.mlir:8:3
    %2 = scf.for %arg2 = %c1 to %arg1 step %c1 iter_args(%arg3 = %arg0) -> (tensor<4xf32>) {
      scf.yield %arg3 : tensor<4xf32> p.mlir:12:76
    } p.mlir:12:8
    return %1 : tensor<4xf32> p.mlir:13:3
  } p.mlir:1:1
} p.mlir:0:0
#loc = p.mlir:0:0
#loc1 = p.mlir:1:1
#loc4 = [unknown]
#loc5 = a.py:1:2
#loc6 = /b c.py:3:4 to :9
#loc7 = /a/b.py:1:2 to 3:4
#loc8 = "name"
#loc10 = "p"
#loc11 = "q"
#loc12 = p.mlir:8:3
#loc14 = "f"
#loc15 = "g"
#loc16 = g.py:1:1
#loc17 = p.mlir:12:8
#loc18 = p.mlir:12:76
#loc19 = p.mlir:13:3
#loc20 = "foo"(#loc5)
#loc21 = <"m">[#loc2, #loc7]
#loc23 = [#loc10, #loc11]
#loc24 = #loc14
 at #loc15
#loc25 = #loc14 at #loc16
#loc26 = #loc6
 at #loc21
#loc27 = "n"(#loc24)
#loc28 = "n"(#loc25)
#loc29 = #loc20
 at #loc26


module {
  func.func @f(%arg0: tensor<4xf32> "x", %arg1: index p.mlir:1:42) -> tensor<4xf32> {
    %c1 = arith.constant 1 : index [unknown]
    %0 = arith.addf %arg0, %arg0 : tensor<4xf32> "foo"(a.py:1:2)
 at /b c.py:3:4 to :9
 at <"m">["x", /a/b.py:1:2 to 3:4]
    %1 = "t.x"(%0) ({
    ^bb0(%arg2: i32 "zz"(k.py:4:4)):
      "t.y"() : () -> () ["p", "q"]
    }) : (tensor<4xf32>) -> tensor<4xf32> "name"
    affine.for %arg2 p.mlir:8:14 = 0 to 4 {
      "t.y"() : () -> () "n"("f"
 at "g")
      "t.y"() : () -> () "n"("f" at g.py:1:1)
    } p.mlir:8:3
    %2 = scf.for %arg2 = %c1 to %arg1 step %c1 iter_args(%arg3 = %arg0) -> (tensor<4xf32>) {
      scf.yield %arg3 : tensor<4xf32> p.mlir:12:76
    } p.mlir:12:8
    return %1 : tensor<4xf32> p.mlir:13:3
  } p.mlir:1:1
} p.mlir:0:0

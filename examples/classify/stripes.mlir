// Tells whether a 32x32 image is plain (0), or has horizontal (1) or vertical (2)
// stripes, by how much its pixels differ from their neighbours.

!edges = tensor<1x31x31x2xi32>

func.func @main(%image: tensor<1x32x32x3xi8>) -> tensor<3xi32> {
  %filters = arith.constant dense<[
      [[[1, 1, 1], [1, 1, 1]], [[-1, -1, -1], [-1, -1, -1]]],
      [[[1, 1, 1], [-1, -1, -1]], [[1, 1, 1], [-1, -1, -1]]]]> : tensor<2x2x2x3xi8>
  %zeros = arith.constant dense<0> : !edges
  %edges = linalg.conv_2d_nhwc_fhwc ins(%image, %filters : tensor<1x32x32x3xi8>, tensor<2x2x2x3xi8>)
      outs(%zeros : !edges) -> !edges
  %strengths = math.absi %edges : !edges

  %start = arith.constant dense<0> : tensor<2xi32>
  %stripes = linalg.reduce { arith.addi } ins(%strengths : !edges) outs(%start : tensor<2xi32>)
      dimensions = [0, 1, 2]
  %plain = arith.constant dense<30000> : tensor<1xi32>
  %scores = tensor.concat dim(0) %plain, %stripes : (tensor<1xi32>, tensor<2xi32>) -> tensor<3xi32>
  return %scores : tensor<3xi32>
}

// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Independent elementwise ops on 1 byte and on sizes at or just past a quarter, a half
// and all of SRAM: exact fits, one-element last tiles, and pipelines of only one, two
// or three steps.
func.func @main(%bytes1: tensor<1xi8>,
                %bytes65536: tensor<65536xi8>,
                %bytes65537: tensor<65537xi8>,
                %bytes131072: tensor<131072xi8>,
                %bytes131073: tensor<131073xi8>,
                %bytes262144: tensor<262144xi8>,
                %bytes262145: tensor<262145xi8>)
    -> (tensor<1xi8>,
        tensor<65536xi8>,
        tensor<65537xi8>,
        tensor<131072xi8>,
        tensor<131073xi8>,
        tensor<262144xi8>,
        tensor<262145xi8>) {
  %empty = tensor.empty() : tensor<1xi8>
  %doubled1 = linalg.add
      ins(%bytes1, %bytes1 : tensor<1xi8>, tensor<1xi8>)
      outs(%empty : tensor<1xi8>) -> tensor<1xi8>
  %empty2 = tensor.empty() : tensor<65536xi8>
  %doubled65536 = linalg.add
      ins(%bytes65536, %bytes65536 : tensor<65536xi8>, tensor<65536xi8>)
      outs(%empty2 : tensor<65536xi8>) -> tensor<65536xi8>
  %empty3 = tensor.empty() : tensor<65537xi8>
  %doubled65537 = linalg.add
      ins(%bytes65537, %bytes65537 : tensor<65537xi8>, tensor<65537xi8>)
      outs(%empty3 : tensor<65537xi8>) -> tensor<65537xi8>
  %empty4 = tensor.empty() : tensor<131072xi8>
  %doubled131072 = linalg.add
      ins(%bytes131072, %bytes131072 : tensor<131072xi8>, tensor<131072xi8>)
      outs(%empty4 : tensor<131072xi8>) -> tensor<131072xi8>
  %empty5 = tensor.empty() : tensor<131073xi8>
  %doubled131073 = linalg.add
      ins(%bytes131073, %bytes131073 : tensor<131073xi8>, tensor<131073xi8>)
      outs(%empty5 : tensor<131073xi8>) -> tensor<131073xi8>
  %empty6 = tensor.empty() : tensor<262144xi8>
  %doubled262144 = linalg.add
      ins(%bytes262144, %bytes262144 : tensor<262144xi8>, tensor<262144xi8>)
      outs(%empty6 : tensor<262144xi8>) -> tensor<262144xi8>
  %empty7 = tensor.empty() : tensor<262145xi8>
  %doubled262145 = linalg.add
      ins(%bytes262145, %bytes262145 : tensor<262145xi8>, tensor<262145xi8>)
      outs(%empty7 : tensor<262145xi8>) -> tensor<262145xi8>
  return %doubled1, %doubled65536, %doubled65537, %doubled131072, %doubled131073, %doubled262144, %doubled262145
      : tensor<1xi8>, tensor<65536xi8>, tensor<65537xi8>, tensor<131072xi8>, tensor<131073xi8>,
        tensor<262144xi8>, tensor<262145xi8>
}

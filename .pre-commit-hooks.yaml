- id: omp-acc-lsp
  name: omp-acc-lsp check
  description: Checks MLIR's omp and acc dialects.
  entry: omp-acc-lsp check
  language: python
  files: \.(mlir|fir|cir)$
  # It starts processes of its own where that pays.
  require_serial: true

from omp_acc_lsp.model.flang_names import declared_by

__all__ = ["declared_by"]

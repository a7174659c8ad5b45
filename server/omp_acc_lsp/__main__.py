import sys

from omp_acc_lsp.cli.main import main

sys.exit(main())

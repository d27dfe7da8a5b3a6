import sys

from analytic_check.cli.main import main

sys.exit(main())
